import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/client";
import { DAY, date, dotted, moment } from "../language/format";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Copyable } from "../ui/Copyable";
import { DialogButton } from "../ui/DialogButton";
import { Form, Input, optionsOf, Select } from "../ui/Form";
import { Notice, Row, Section } from "../ui/Page";
import { common } from "../ui/words";
import { tokens as t } from "./words";

interface Props {
  title?: string;
  text: string;
  tokens: (Schemas["Token"] & { mayWrite?: boolean })[] | undefined;
  /** More fields of the form. */
  children?: ReactNode;
  create(token: Schemas["NewToken"], typed: (name: string) => string): Promise<Schemas["IssuedToken"]>;
  revoke(id: string): Promise<unknown>;
  /** What to copy beside a new token. */
  usage(token: string): ReactNode;
}

/** A plugin's tokens, a publisher's, or those of a member's MCP clients. */
export function Tokens({ title = t.title, text, tokens, revoke, ...making }: Props): ReactNode {
  const ask = async ({ id, name }: Schemas["Token"]): Promise<unknown> =>
    (await confirm({ title: t.revokeTitle(name), text: t.revokeText, yes: common.revoke })) && revoke(id);
  return (
    <Section
      title={title}
      text={text}
      actions={
        <DialogButton icon={KeyRound} text={t.create}>
          {(close) => <NewToken {...making} onDone={close} />}
        </DialogButton>
      }
    >
      <ul className="rows">
        {tokens?.map((token) => (
          <Row
            key={token.id}
            title={token.name}
            text={dotted(
              token.mayWrite !== undefined && (token.mayWrite ? t.mayWrite : t.readOnly),
              t.created(date(token.createdAt)),
              token.lastUsedAt ? t.used(moment(token.lastUsedAt)) : t.unused,
              !!token.expiresAt && t.expires(date(token.expiresAt)),
            )}
          >
            <Button kind="quiet" action={() => ask(token)}>
              {common.revoke}
            </Button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}

function NewToken({
  create,
  usage,
  children,
  onDone,
}: Pick<Props, "create" | "usage" | "children"> & { onDone(): void }): ReactNode {
  const [token, setToken] = useState<string>();
  async function make(typed: (name: string) => string): Promise<void> {
    const days = Number(typed("days"));
    setToken(
      (await create({ name: typed("name"), expiresAt: days ? Date.now() + days * DAY : null }, typed)).token,
    );
  }
  if (!token) {
    return (
      <Form submit={t.make} action={make} onCancel={onDone}>
        <Input name="name" label={common.name} hint={t.nameHint} required />
        <Select name="days" label={t.expiry}>
          {optionsOf({ 0: t.never, 30: t.afterDays(30), 365: t.afterDays(365) })}
        </Select>
        {children}
      </Form>
    );
  }
  return (
    <>
      <Notice warning>{t.once}</Notice>
      <Copyable label={t.token} text={token} />
      {usage(token)}
      <footer>
        <Button kind="primary" onClick={onDone}>
          {common.done}
        </Button>
      </footer>
    </>
  );
}
