import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Navigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { list } from "../api/queries";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Emblem } from "../ui/Emblem";
import { Form } from "../ui/Form";
import { Notice, Page } from "../ui/Page";
import { adopting, grantIn, type Permission, Permissions } from "./Permissions";
import { readwise, t } from "./words";

const ID = "readwise";
const ASKED: Permission[] = ["materials:read"];

/** The service itself speaks this API, so the plugin is only an installation for its tokens. */
export const isReadwise = (plugin: Schemas["Installation"]): boolean =>
  plugin.pluginId === ID && plugin.origin === "own";

export function Readwise(): ReactNode {
  const { isOwner } = useMe();
  const installed = useQuery(list("/v1/installations")).data;
  const manifest = { id: ID, name: readwise.name, version: "1.0.0", permissions: ASKED };
  const install = (_: unknown, form: HTMLFormElement): Promise<unknown> =>
    adopting((adopt) =>
      call("post", "/v1/installations", { body: { manifest, grant: grantIn(form), adopt } }),
    );

  if (!installed) return null;
  if (installed.some(isReadwise)) return <Navigate to={`/plugins/installed/${ID}`} replace />;
  return (
    <Page
      title={readwise.name}
      subtitle={readwise.description}
      emblem={<Emblem name={readwise.name} kind="large" />}
      back={{ to: "/plugins", label: places.plugins }}
    >
      <div className="narrow">
        {isOwner ? (
          <Form submit={t.install} action={install}>
            <Permissions legend={t.permissions} asked={ASKED} granted={[]} />
          </Form>
        ) : (
          <Notice>{t.ownersOnly}</Notice>
        )}
      </div>
    </Page>
  );
}
