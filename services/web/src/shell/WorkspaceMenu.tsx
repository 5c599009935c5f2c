import { useQuery } from "@tanstack/react-query";
import { Check, ChevronsUpDown, LogOut, Plus, Settings } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "react-router";
import { call } from "../api/client";
import { list } from "../api/queries";
import { workspaceUrl } from "../api/site";
import { Button, LinkButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Emblem } from "../ui/Emblem";
import { Form, Input } from "../ui/Form";
import { Menu } from "../ui/Menu";
import { common } from "../ui/words";
import { goTo, signOut, useMe } from "./session";
import { places, t } from "./words";

export function WorkspaceMenu(): ReactNode {
  const { workspace, user } = useMe();
  const workspaces = useQuery(list("/v1/workspaces")).data ?? [workspace];
  const [isCreating, setCreating] = useState(false);
  const { pathname, search } = useLocation();
  // A device's code may be approved in any workspace.
  const view = pathname === "/device" ? pathname + search : "/";

  async function create(typed: (name: string) => string): Promise<void> {
    const { id } = await call("post", "/v1/workspaces", { body: { name: typed("name") } });
    await goTo(workspaceUrl(id));
  }
  return (
    <>
      <Menu
        face={
          <>
            <Emblem name={workspace.name} kind="small" />
            <span className="one-line">{workspace.name}</span>
            <ChevronsUpDown />
          </>
        }
      >
        <p className="muted one-line">{user.email}</p>
        {workspaces.map(({ id, name }) => (
          <a key={id} className="button" href={workspaceUrl(id, view)} aria-current={id === workspace.id}>
            <Emblem name={name} kind="small" />
            <span className="one-line">{name}</span>
            {id === workspace.id && <Check />}
          </a>
        ))}
        <Button icon={Plus} onClick={() => setCreating(true)}>
          {t.newWorkspace}
        </Button>
        <hr />
        <LinkButton icon={Settings} to="/settings">
          {places.settings}
        </LinkButton>
        <Button icon={LogOut} action={signOut}>
          {t.signOut}
        </Button>
      </Menu>
      {isCreating && (
        <Dialog title={t.newWorkspace} onClose={() => setCreating(false)}>
          <Form submit={t.create} action={create}>
            <Input name="name" label={common.name} required />
          </Form>
        </Dialog>
      )}
    </>
  );
}
