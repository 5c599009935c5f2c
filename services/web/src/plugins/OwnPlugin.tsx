import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { places } from "../shell/words";
import { Form, Input } from "../ui/Form";
import { Page } from "../ui/Page";
import { common } from "../ui/words";
import { adopting, grantIn, type Permission, Permissions } from "./Permissions";
import { permissionNames, t } from "./words";

export function OwnPlugin(): ReactNode {
  const navigate = useNavigate();
  async function add(manifest: Schemas["Manifest"]): Promise<void> {
    const added = await adopting((adopt) => call("post", "/v1/installations", { body: { manifest, adopt } }));
    if (added) await navigate(`/plugins/installed/${added.pluginId}`, { replace: true });
  }
  return (
    <Page title={t.ownTitle} subtitle={t.ownText} back={{ to: "/plugins", label: places.plugins }}>
      <div className="narrow">
        <ManifestForm submit={t.add} save={add} />
      </div>
    </Page>
  );
}

interface Props {
  plugin?: Schemas["Installation"];
  submit: string;
  save(manifest: Schemas["Manifest"]): Promise<unknown>;
}

export function ManifestForm({ plugin, submit, save }: Props): ReactNode {
  const send = (typed: (name: string) => string, form: HTMLFormElement): Promise<unknown> =>
    save({
      id: typed("manifest/id").trim(),
      name: typed("manifest/name"),
      version: typed("manifest/version").trim(),
      permissions: grantIn(form),
    });
  return (
    <Form submit={submit} action={send}>
      <Input name="manifest/name" label={common.name} defaultValue={plugin?.name} required />
      <Input
        name="manifest/id"
        label={t.id}
        hint={t.idHint}
        defaultValue={plugin?.pluginId}
        readOnly={!!plugin}
        autoCapitalize="none"
        required
      />
      <Input name="manifest/version" label={t.version} defaultValue={plugin?.version ?? "1.0.0"} required />
      <Permissions
        legend={t.permissions}
        asked={Object.keys(permissionNames) as Permission[]}
        granted={plugin?.requestedPermissions ?? []}
      />
    </Form>
  );
}
