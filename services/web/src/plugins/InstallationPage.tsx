import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { list, useRead } from "../api/queries";
import { erasePlugin } from "../library/erasing";
import { usePathId } from "../shell/pathId";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Copyable } from "../ui/Copyable";
import { DialogButton } from "../ui/DialogButton";
import { Emblem } from "../ui/Emblem";
import { Form } from "../ui/Form";
import { Notice, Page, Section } from "../ui/Page";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { EnableButton, Standing, useLastSync } from "./Installed";
import { ManifestForm } from "./OwnPlugin";
import { grantIn, Permissions } from "./Permissions";
import { isReadwise } from "./Readwise";
import { runCommand, tokenSnippet } from "./snippets";
import { Tokens } from "./Tokens";
import { readwise, t, tokens as tokenWords } from "./words";

type Installation = Schemas["Installation"];

export function InstallationPage(): ReactNode {
  const path = { pluginId: usePathId() };
  const plugin = useRead("/v1/installations/{pluginId}", { path });
  const { isOwner } = useMe();
  const { pluginId, update, requestedPermissions: asked, pendingPermissions: pending } = plugin;
  const change = (body: Schemas["InstallationChange"]): Promise<unknown> =>
    call("patch", "/v1/installations/{pluginId}", { path, body });
  const permissions = (
    <Permissions asked={asked} granted={plugin.permissions} pending={pending} disabled={!isOwner} />
  );

  async function grant(_: unknown, form: HTMLFormElement): Promise<void> {
    await change({ permissions: grantIn(form) });
    toast(common.saved);
  }
  return (
    <Page
      title={plugin.name}
      subtitle={<Standing plugin={plugin} />}
      emblem={<Emblem name={plugin.name} kind="large" />}
      back={{ to: "/plugins/installed", label: t.installed }}
      actions={<EnableButton plugin={plugin} />}
    >
      <div className="cluster">
        <LinkButton to={`/?plugin=${pluginId}`}>{t.seeExcerpts}</LinkButton>
        <LinkButton to={`/history?plugin=${pluginId}`}>{t.seeHistory}</LinkButton>
        {plugin.origin === "catalog" && (!plugin.withdrawn || update) && (
          <LinkButton to={`/plugins/catalog/${pluginId}`}>{t.inCatalog}</LinkButton>
        )}
        {plugin.origin === "own" && isOwner && !isReadwise(plugin) && (
          <DialogButton text={t.editManifest} title={plugin.name}>
            {(close) => (
              <ManifestForm
                plugin={plugin}
                submit={common.save}
                save={(manifest) => change({ manifest }).then(close)}
              />
            )}
          </DialogButton>
        )}
      </div>
      {!plugin.enabled && <Notice warning>{t.disabledText}</Notice>}
      {plugin.withdrawn && <Notice warning>{t.withdrawnText}</Notice>}
      {pending.length > 0 && <Notice warning>{t.pendingText}</Notice>}
      {update && (
        <Notice actions={isOwner && <Button action={() => change({ version: update })}>{t.update}</Button>}>
          {t.updateText(update)}
        </Notice>
      )}
      {isOwner && <Connection plugin={plugin} />}
      <Section title={t.permissions}>
        {isOwner && asked.length > 0 ? (
          <Form submit={common.save} action={grant}>
            {permissions}
          </Form>
        ) : (
          permissions
        )}
      </Section>
      {isOwner && <Removal plugin={plugin} />}
    </Page>
  );
}

function Connection({ plugin }: { plugin: Installation }): ReactNode {
  const { pluginId } = plugin;
  const { url } = useRead("/v1/site");
  const lastSync = useLastSync(pluginId);
  const tokens = useQuery(list("/v1/installations/{pluginId}/tokens", { path: { pluginId } })).data;
  const readwiseUrls = isReadwise(plugin) && (
    <>
      <Copyable label={readwise.url} text={`${url}/api/v2`} />
      <Copyable label={readwise.fullUrl} text={`${url}/api/v2/highlights/`} />
    </>
  );
  return (
    <>
      {readwiseUrls && (
        <Section title={readwise.connect} text={readwise.connectText}>
          <div className="stack">{readwiseUrls}</div>
        </Section>
      )}
      {plugin.origin === "catalog" && (
        <Section title={t.run} text={t.runText} actions={<LinkButton to="/device">{t.enterCode}</LinkButton>}>
          <Copyable label={t.command} text={runCommand(url, pluginId)} />
        </Section>
      )}
      <Tokens
        text={t.tokensText}
        tokens={tokens}
        create={(body) => call("post", "/v1/installations/{pluginId}/tokens", { path: { pluginId }, body })}
        revoke={(id) =>
          call("delete", "/v1/installations/{pluginId}/tokens/{id}", { path: { pluginId, id } })
        }
        usage={(token) =>
          readwiseUrls || (
            <Copyable label={tokenWords.snippet} text={tokenSnippet(url, plugin, token, lastSync !== null)} />
          )
        }
      />
    </>
  );
}

function Removal({ plugin: { pluginId, name } }: { plugin: Installation }): ReactNode {
  const navigate = useNavigate();
  const path = { pluginId };
  async function uninstall(): Promise<void> {
    if (!(await confirm({ title: t.uninstallTitle(name), text: t.uninstallText, yes: t.uninstall }))) return;
    await call("delete", "/v1/installations/{pluginId}", { path });
    await navigate("/plugins/installed", { replace: true });
  }
  return (
    <Section title={t.remove} text={t.removeText}>
      <div className="cluster">
        <Button kind="danger" action={uninstall}>
          {t.uninstall}
        </Button>
        <Button kind="danger" action={() => erasePlugin(pluginId, name)}>
          {t.eraseData}
        </Button>
      </div>
    </Section>
  );
}
