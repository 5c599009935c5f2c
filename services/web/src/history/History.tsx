import { HistoryIcon, SearchX, X } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import { Button, LinkButton } from "../ui/Button";
import { Empty, Page, Row } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { Filter, useFilters } from "../ui/Search";
import { common } from "../ui/words";
import { isAlarming } from "./MassRemoval";
import { syncCounts, syncName, syncOrigin, UndoButton } from "./Sync";
import { t } from "./words";

export function History(): ReactNode {
  const [{ plugin, source, show }, change] = useFilters();
  const syncs = usePages("/v1/syncs", {
    query: { pluginId: plugin, sourceKey: source, massRemoval: show ? true : undefined },
  });
  const empty =
    plugin || show ? (
      <Empty icon={SearchX} title={common.nothingFound} />
    ) : (
      <Empty icon={HistoryIcon} title={t.empty} text={t.emptyText}>
        <LinkButton to="/plugins">{t.toPlugins}</LinkButton>
      </Empty>
    );
  return (
    <Page title={t.title} subtitle={t.subtitle}>
      <div className="cluster">
        <Filter name="show" label={t.show} any={t.allSyncs} options={{ removals: t.massRemovals }} />
        {plugin && (
          <Button kind="quiet" icon={X} onClick={() => change({ plugin: undefined, source: undefined })}>
            <span className="one-line">{t.only(source ?? plugin)}</span>
          </Button>
        )}
      </div>
      <Paged pages={syncs} empty={empty}>
        {(sync) => (
          <Row
            key={sync.id}
            to={`/history/${sync.id}`}
            title={syncName(sync)}
            text={
              <>
                {syncCounts(sync)}
                <br />
                <small>{syncOrigin(sync)}</small>
              </>
            }
          >
            {isAlarming(sync) && <span className="badge warning">{t.massRemoval}</span>}
            <UndoButton sync={sync} />
          </Row>
        )}
      </Paged>
    </Page>
  );
}
