import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../api/client";
import { read, usePages } from "../api/queries";
import { bytes, date, dotted } from "../language/format";
import { goTo, useMe } from "../shell/session";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Form, Input } from "../ui/Form";
import { Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { Settings } from "./Settings";
import { workspace as t, tabs } from "./words";

export function Workspace(): ReactNode {
  const { workspace, user, isOwner } = useMe();
  const isOwn = workspace.id === user.workspaceId;

  async function rename(typed: (name: string) => string): Promise<void> {
    await call("patch", "/v1/workspaces/current", { body: { name: typed("name") } });
    toast(common.saved);
  }
  async function leave(): Promise<void> {
    if (!(await confirm({ title: t.leave, text: t.leaveText, yes: t.leaveYes }))) return;
    await call("delete", "/v1/members/{userId}", { path: { userId: user.id } });
    await goTo();
  }
  async function remove(): Promise<void> {
    if (!(await confirm({ title: t.deleteTitle(workspace.name), text: t.deletionText, yes: common.delete })))
      return;
    await call("delete", "/v1/workspaces/current");
    await goTo();
  }
  return (
    <Settings>
      {isOwner && (
        <Section title={tabs.workspace}>
          <Form submit={common.save} action={rename}>
            <Input name="name" label={common.name} defaultValue={workspace.name} required />
          </Form>
        </Section>
      )}
      <Storage />
      <ErasedSources />
      {!isOwn && (
        <Section
          title={t.leave}
          text={t.leaveText}
          actions={<Button action={leave}>{t.leaveButton}</Button>}
        />
      )}
      {!isOwn && isOwner && (
        <Section
          title={t.deletion}
          text={t.deletionText}
          actions={
            <Button kind="danger" action={remove}>
              {t.deleteButton}
            </Button>
          }
        />
      )}
    </Settings>
  );
}

function Storage(): ReactNode {
  const usage = useQuery(read("/v1/workspaces/current/usage")).data;
  return (
    <Section
      title={t.storage}
      text={usage ? t.usage(bytes(usage.storedBytes), bytes(usage.quotaBytes)) : common.loading}
    />
  );
}

function ErasedSources(): ReactNode {
  const { isOwner } = useMe();
  const erased = usePages("/v1/library/erased-sources", { query: { limit: 50 } });
  return (
    <Section title={t.erased} text={t.erasedText}>
      <Paged pages={erased} empty={<p className="muted">{t.noneErased}</p>}>
        {({ pluginId, key, label, erasedAt }) => (
          <Row key={`${pluginId}/${key}`} title={key} text={dotted(label, date(erasedAt))}>
            {isOwner && (
              <Button
                action={() =>
                  call("delete", "/v1/library/erased-sources/{pluginId}/{key}", { path: { pluginId, key } })
                }
              >
                {t.allow}
              </Button>
            )}
          </Row>
        )}
      </Paged>
    </Section>
  );
}
