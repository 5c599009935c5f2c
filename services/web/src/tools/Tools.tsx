import { useSuspenseQuery } from "@tanstack/react-query";
import { Code, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/client";
import { list, useList, useRead } from "../api/queries";
import { Tokens } from "../plugins/Tokens";
import { Settings } from "../settings/Settings";
import { LinkButton } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { DialogButton } from "../ui/DialogButton";
import { Form, Input, optionsOf, Select } from "../ui/Form";
import { common } from "../ui/words";
import { Group } from "./Group";
import { ServerFields, serverIn } from "./ServerFields";
import { t } from "./words";

/** Connections come and go, and no stream tells of them. */
const POLL_MS = 3000;

export function Tools(): ReactNode {
  const groups = useSuspenseQuery({ ...list("/v1/tool-groups"), refetchInterval: POLL_MS }).data;
  const add = (typed: (name: string) => string): Promise<unknown> =>
    call("post", "/v1/tool-groups", { body: { name: typed("name"), server: serverIn(typed, "server/") } });
  return (
    <Settings>
      <p className="muted">{t.intro}</p>
      {groups.map((group) => (
        <Group key={group.id} group={group} />
      ))}
      <div className="cluster">
        <LinkButton icon={Code} to="/playground">
          {t.writeTool}
        </LinkButton>
        <DialogButton icon={Plus} text={t.addServer}>
          {(close) => (
            <Form submit={t.add} action={(typed) => add(typed).then(close)} onCancel={close}>
              <Input name="name" label={common.name} required />
              <ServerFields prefix="server/" />
            </Form>
          )}
        </DialogButton>
      </div>
      <Clients />
    </Settings>
  );
}

function Clients(): ReactNode {
  const url = `${useRead("/v1/site").url}/mcp`;
  const configuration = (token: string): string =>
    JSON.stringify(
      { mcpServers: { excerpta: { type: "http", url, headers: { Authorization: `Bearer ${token}` } } } },
      null,
      2,
    );
  return (
    <>
      <Tokens
        title={t.clients}
        text={t.clientsText}
        tokens={useList("/v1/mcp-tokens")}
        create={(token, typed) =>
          call("post", "/v1/mcp-tokens", { body: { ...token, mayWrite: typed("access") === "write" } })
        }
        revoke={(id) => call("delete", "/v1/mcp-tokens/{id}", { path: { id } })}
        usage={(token) => <Copyable label={t.configuration} text={configuration(token)} />}
      >
        <Select name="access" label={t.access}>
          {optionsOf({ read: t.read, write: t.write })}
        </Select>
      </Tokens>
      <Copyable label={t.url} text={url} />
    </>
  );
}
