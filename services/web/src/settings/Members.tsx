import { useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, type Schemas } from "../api/client";
import { list, useList } from "../api/queries";
import { date, dotted } from "../language/format";
import { useMe } from "../shell/session";
import { useAction } from "../ui/action";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Copyable } from "../ui/Copyable";
import { DialogButton } from "../ui/DialogButton";
import { Emblem } from "../ui/Emblem";
import { Form, optionsOf } from "../ui/Form";
import { Row, Section } from "../ui/Page";
import { common, roleRights, roles } from "../ui/words";
import { Settings } from "./Settings";
import { members as t } from "./words";

type Role = Schemas["Role"];

export function Members(): ReactNode {
  const members = useList("/v1/members");
  const { isOwner } = useMe();
  return (
    <Settings>
      <ul className="rows">
        {members.map((member) => (
          <Member key={member.userId} member={member} />
        ))}
      </ul>
      {isOwner && <Invitations />}
    </Settings>
  );
}

function Member({
  member: { userId, email, name, role, joinedAt },
}: {
  member: Schemas["Member"];
}): ReactNode {
  const { isOwner, user } = useMe();
  const [run] = useAction();
  const [path, shown] = [{ userId }, name ?? email];
  async function changeRole(to: Role): Promise<void> {
    if (
      role === "owner" &&
      !(await confirm({ title: t.demoteTitle(shown), text: t.demoteText, yes: t.demote }))
    )
      return;
    await call("patch", "/v1/members/{userId}", { path, body: { role: to } });
  }
  const remove = async (): Promise<unknown> =>
    (await confirm({ title: t.removeTitle(shown), text: t.removeText, yes: common.remove })) &&
    call("delete", "/v1/members/{userId}", { path });
  return (
    <Row
      emblem={<Emblem name={shown} />}
      title={shown}
      text={dotted(userId === user.id && t.you, name && email, t.joined(date(joinedAt)))}
    >
      {isOwner && userId !== user.id ? (
        <>
          <select
            className="filter"
            aria-label={t.roleOf(shown)}
            value={role}
            onChange={({ target: { value } }) => run(() => changeRole(value as Role))}
          >
            {optionsOf(roles)}
          </select>
          <Button kind="quiet" action={remove}>
            {common.remove}
          </Button>
        </>
      ) : (
        <span className="badge">{roles[role]}</span>
      )}
    </Row>
  );
}

function Invitations(): ReactNode {
  const invitations = useQuery(list("/v1/invitations")).data ?? [];
  return (
    <Section
      title={t.invitations}
      text={t.invitationsText}
      actions={
        <DialogButton icon={UserPlus} text={t.invite}>
          {() => <NewInvitation />}
        </DialogButton>
      }
    >
      <ul className="rows">
        {invitations.map(({ id, role, expiresAt }) => (
          <Row key={id} title={roles[role]} text={t.expires(date(expiresAt))}>
            <Button kind="quiet" action={() => call("delete", "/v1/invitations/{id}", { path: { id } })}>
              {common.revoke}
            </Button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}

function NewInvitation(): ReactNode {
  const [link, setLink] = useState<string>();
  const invite = async (typed: (name: string) => string): Promise<void> =>
    setLink((await call("post", "/v1/invitations", { body: { role: typed("role") as Role } })).url);
  if (link) return <Copyable label={t.link} text={link} />;
  return (
    <Form submit={t.makeLink} action={invite}>
      <fieldset className="stack" aria-label={t.role}>
        {(Object.keys(roles) as Role[]).map((role) => (
          <label key={role} className="check">
            <input type="radio" name="role" value={role} defaultChecked={role === "viewer"} />
            <span>
              <strong>{roles[role]}</strong>
              <small className="muted">{roleRights[role]}</small>
            </span>
          </label>
        ))}
      </fieldset>
    </Form>
  );
}
