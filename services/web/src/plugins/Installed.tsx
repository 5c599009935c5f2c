import { useQuery } from "@tanstack/react-query";
import { Blocks } from "lucide-react";
import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { read, useList } from "../api/queries";
import { dotted, moment } from "../language/format";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { Emblem } from "../ui/Emblem";
import { Empty, Row } from "../ui/Page";
import { Center } from "./Center";
import { t } from "./words";

type Installation = Schemas["Installation"];

export function Installed(): ReactNode {
  const installations = useList("/v1/installations");
  return (
    <Center>
      {installations.length === 0 && (
        <Empty icon={Blocks} title={t.noneInstalled} text={t.noneInstalledText}>
          <LinkButton kind="primary" to="/plugins">
            {t.browse}
          </LinkButton>
        </Empty>
      )}
      <ul className="rows">
        {installations.map((plugin) => (
          <Row
            key={plugin.pluginId}
            to={`/plugins/installed/${plugin.pluginId}`}
            emblem={<Emblem name={plugin.name} />}
            title={plugin.name}
            text={<Standing plugin={plugin} />}
          >
            {plugin.pendingPermissions.length > 0 && <span className="badge warning">{t.asksForMore}</span>}
            {plugin.withdrawn && <span className="badge bad">{t.withdrawn}</span>}
            {plugin.update && <span className="badge good">{t.hasUpdate}</span>}
            {!plugin.enabled && <span className="badge">{t.disabled}</span>}
            <EnableButton plugin={plugin} />
          </Row>
        ))}
      </ul>
    </Center>
  );
}

/** It is `null` if there was none, and `undefined` until that is known. */
export function useLastSync(pluginId: string): Schemas["Sync"] | null | undefined {
  const syncs = useQuery(read("/v1/syncs", { query: { pluginId, limit: 10 } })).data?.items;
  return syncs && (syncs.find((sync) => !sync.undoes) ?? syncs[0] ?? null);
}

export function Standing({ plugin: { pluginId, version, origin } }: { plugin: Installation }): ReactNode {
  const last = useLastSync(pluginId);
  return dotted(
    version,
    origin === "own" && t.own,
    last === null ? t.neverSynced : last && t.lastSync(moment(last.syncedAt)),
  );
}

export function EnableButton({ plugin: { pluginId, enabled } }: { plugin: Installation }): ReactNode {
  return (
    useMe().isOwner && (
      <Button
        action={() =>
          call("patch", "/v1/installations/{pluginId}", { path: { pluginId }, body: { enabled: !enabled } })
        }
      >
        {enabled ? t.disable : t.enable}
      </Button>
    )
  );
}
