import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useList, useRead } from "../api/queries";
import { siteUrl } from "../api/site";
import { bytes, date, dotted } from "../language/format";
import { usePathId } from "../shell/pathId";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { LinkButton } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Emblem } from "../ui/Emblem";
import { Form } from "../ui/Form";
import { Notice, Page, Row } from "../ui/Page";
import { Package } from "./Package";
import { adopting, grantIn, Permissions } from "./Permissions";
import { permissionNames, t } from "./words";

export function CatalogPage(): ReactNode {
  const pluginId = usePathId();
  const plugin = useRead("/v1/catalog/{pluginId}", { path: { pluginId } });
  const isInstalled = useList("/v1/installations").some((it) => it.pluginId === plugin.id);
  const { isOwner } = useMe();
  const [latest] = plugin.versions;
  const canInstall = isOwner && !isInstalled;

  const versions = (
    <ul className="rows">
      {plugin.versions.map((it) => (
        <Row
          key={it.version}
          title={it.version}
          text={dotted(
            date(it.publishedAt),
            bytes(it.size),
            ...it.permissions.map((name) => permissionNames[name]),
          )}
        >
          <a
            className="button quiet square"
            href={siteUrl(`v1/catalog/${plugin.id}/${encodeURIComponent(it.version)}/download`)}
            aria-label={t.download}
            title={t.download}
            download
          >
            <Download />
          </a>
          {canInstall && <Install plugin={plugin} release={it} />}
        </Row>
      ))}
    </ul>
  );
  return (
    <Page
      title={plugin.name}
      subtitle={plugin.description}
      emblem={<Emblem name={plugin.name} kind="large" />}
      back={{ to: "/plugins", label: places.plugins }}
      actions={
        isInstalled ? (
          <LinkButton to={`/plugins/installed/${plugin.id}`}>{t.manage}</LinkButton>
        ) : (
          canInstall && <Install plugin={plugin} release={plugin} isMain />
        )
      }
      wide
    >
      {!isOwner && !isInstalled && <Notice>{t.ownersOnly}</Notice>}
      <Package
        plugin={plugin}
        facts={[
          [t.id, plugin.id],
          [t.version, dotted(plugin.version, t.installs(plugin.installCount))],
          [t.published, latest && date(latest.publishedAt)],
          [t.size, latest && bytes(latest.size)],
        ]}
        other={{ id: "versions", name: t.versions, view: versions }}
      />
    </Page>
  );
}

interface InstallProps {
  plugin: Schemas["CatalogPlugin"];
  release: Pick<Schemas["CatalogVersion"], "version" | "permissions">;
  isMain?: boolean;
}

function Install({
  plugin: { id, name },
  release: { version, permissions },
  isMain,
}: InstallProps): ReactNode {
  const { workspace } = useMe();
  const navigate = useNavigate();
  async function install(_: unknown, form: HTMLFormElement): Promise<void> {
    const body = { pluginId: id, version, grant: grantIn(form) };
    if (await adopting((adopt) => call("post", "/v1/installations", { body: { ...body, adopt } })))
      await navigate(`/plugins/installed/${id}`);
  }
  return (
    <DialogButton
      kind={isMain ? "primary" : undefined}
      text={t.install}
      title={t.installNamed(name, version)}
    >
      {(close) => (
        <Form submit={t.install} action={install} onCancel={close}>
          <Permissions
            key={version}
            legend={t.mayDo(workspace.name)}
            asked={permissions}
            granted={permissions}
          />
          {permissions.length > 0 && <small className="muted">{t.mayRefuse}</small>}
        </Form>
      )}
    </DialogButton>
  );
}
