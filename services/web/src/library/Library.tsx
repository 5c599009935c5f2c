import "./library.css";
import { useQuery } from "@tanstack/react-query";
import { ArrowDownUp, BookOpen, Eraser, ExternalLink, History, Sprout } from "lucide-react";
import { memo, type ReactNode, useSyncExternalStore } from "react";
import { useNavigate } from "react-router";
import { call, hasCode, type Schemas } from "../api/client";
import { list, read, usePages } from "../api/queries";
import { MassRemovalAlert } from "../history/MassRemoval";
import { DAY, dotted } from "../language/format";
import { NoPage } from "../shell/Crash";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button, LinkButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Menu } from "../ui/Menu";
import { Outside } from "../ui/Outside";
import { Empty, Notice, Page } from "../ui/Page";
import { Results } from "../ui/Results";
import { Filter, Search, useFilters } from "../ui/Search";
import { Excerpt } from "./Excerpt";
import { erase, erasePlugin } from "./erasing";
import { sourceLink, sourceName, useOverlayLink } from "./links";
import { Sources } from "./Sources";
import { colours, t } from "./words";

type Source = Schemas["LibrarySource"];

const ORDERS = { relevance: t.relevance, newest: t.newest, written: t.written };
const PERIODS = { 7: t.week, 30: t.month, 365: t.year };

const wide = matchMedia("(width >= 1100px)");
function followWidth(onChange: () => void): () => void {
  wide.addEventListener("change", onChange);
  return () => wide.removeEventListener("change", onChange);
}

const AnyExcerpt = memo(({ item }: { item: Schemas["FoundExcerpt"] }) => <Excerpt excerpt={item} />);
const OwnExcerpt = memo(({ item }: { item: Schemas["FoundExcerpt"] }) => (
  <Excerpt excerpt={item} isInSource />
));

export function Library(): ReactNode {
  const [{ q, plugin, source: key, tag, color, state, days, order, sources }, change] = useFilters();
  const isWide = useSyncExternalStore(followWidth, () => wide.matches);
  const path = plugin && key ? { pluginId: plugin, key } : undefined;
  const found = useQuery({
    ...read("/v1/library/sources/{pluginId}/{key}", path && { path }),
    enabled: !!path,
  });
  const source = found.data;
  const usualOrder = q?.trim() ? "relevance" : path ? "written" : "newest";
  const since = days ? new Date().setHours(0, 0, 0, 0) - Number(days) * DAY : undefined;
  const isNarrowed = q || tag || color || state || days || (plugin && !key);

  const sourcesLink = useOverlayLink()("sources", "open");

  if (hasCode(found.error, "not_found")) return <NoPage />;
  return (
    <div className="library">
      {isWide && (
        <aside aria-label={t.sources}>
          <Sources />
        </aside>
      )}
      {sources && !isWide && (
        <Dialog title={t.sources} kind="drawer" onClose={() => change({ sources: undefined })}>
          <Sources replace />
        </Dialog>
      )}
      <Page
        title={source ? sourceName(source) : path && found.isPending ? "…" : places.library}
        subtitle={
          path &&
          (source
            ? dotted(
                source.author,
                source.label,
                !source.installed && !source.pluginId.startsWith("@") && t.uninstalled,
              )
            : "…")
        }
        actions={
          <>
            {!isWide && (
              <LinkButton icon={BookOpen} to={sourcesLink}>
                {t.sources}
              </LinkButton>
            )}
            {!path && (
              <LinkButton icon={ArrowDownUp} to="/import" label={isWide ? undefined : places.exchange}>
                {isWide && places.exchange}
              </LinkButton>
            )}
            {source && <SourceMenu source={source} />}
          </>
        }
      >
        <MassRemovalAlert />
        <div className="stack tight">
          <Search label={path ? t.searchSource : t.search} value={q} onSearch={(q) => change({ q })} />
          <Filters usualOrder={usualOrder} isInSource={!!path} />
        </div>
        {state === "removed" && <Notice>{t.removedText}</Notice>}
        <Results
          path="/v1/excerpts"
          terms={{
            q,
            pluginId: plugin,
            sourceKey: key,
            tag,
            color,
            state,
            since,
            order: order ?? usualOrder,
          }}
          row={path ? OwnExcerpt : AnyExcerpt}
          count={t.count}
          empty={!isNarrowed && (path ? source && <EmptySource source={source} /> : <EmptyLibrary />)}
        />
      </Page>
    </div>
  );
}

function Filters({
  usualOrder,
  isInSource,
}: {
  usualOrder: keyof typeof ORDERS;
  isInSource: boolean;
}): ReactNode {
  const tags = useQuery(list("/v1/library/tags")).data ?? [];
  const plugins = useQuery(list("/v1/installations")).data ?? [];
  // Those that were uninstalled are known only by their sources.
  const sources = usePages("/v1/library/sources/search", { query: { q: "" } }).data ?? [];
  const pluginNames = [
    ...sources.map((it) => [it.pluginId, it.label]),
    ...plugins.map((it) => [it.pluginId, it.name]),
  ];
  const { [usualOrder]: usual, ...otherOrders } = ORDERS;
  return (
    <div className="cluster filters">
      <Filter name="state" label={t.state} any={t.live} options={{ hidden: t.hidden, removed: t.removed }} />
      {!isInSource && (
        <Filter name="plugin" label={t.plugin} any={t.anyPlugin} options={Object.fromEntries(pluginNames)} />
      )}
      <Filter
        name="tag"
        label={t.tag}
        any={t.anyTag}
        options={Object.fromEntries(tags.map(({ name }) => [name, name]))}
      />
      <Filter name="color" label={t.colour} any={t.anyColour} options={colours} />
      <Filter name="days" label={t.period} any={t.anyTime} options={PERIODS} />
      <Filter name="order" label={t.order} any={usual} options={otherOrders} names={ORDERS} />
    </div>
  );
}

function SourceMenu({ source }: { source: Source }): ReactNode {
  const { isOwner } = useMe();
  const navigate = useNavigate();
  const path = { pluginId: source.pluginId, key: source.key };
  async function eraseSource(): Promise<void> {
    const isErased = await erase(sourceName(source), (query) =>
      call("delete", "/v1/library/sources/{pluginId}/{key}", { path, query }),
    );
    if (isErased) await navigate("/");
  }
  return (
    <Menu>
      {source.url && (
        <Outside className="button" href={source.url}>
          <ExternalLink /> {t.openOrigin}
        </Outside>
      )}
      <LinkButton icon={History} to={`/history${sourceLink(source.pluginId, source.key).slice(1)}`}>
        {t.syncHistory}
      </LinkButton>
      {isOwner && (
        <Button kind="danger" icon={Eraser} action={eraseSource}>
          {t.eraseSource}
        </Button>
      )}
      {isOwner && !source.installed && (
        <Button
          kind="danger"
          icon={Eraser}
          action={async () => (await erasePlugin(source.pluginId, source.label)) && navigate("/")}
        >
          {t.erasePlugin}
        </Button>
      )}
    </Menu>
  );
}

function EmptySource({ source }: { source: Source }): ReactNode {
  const link = sourceLink(source.pluginId, source.key);
  return (
    <Empty icon={BookOpen} title={t.emptySource}>
      {source.removedCount > 0 && (
        <LinkButton to={`${link}&state=removed`}>{t.seeRemoved(source.removedCount)}</LinkButton>
      )}
      {source.count > 0 && <LinkButton to={`${link}&state=hidden`}>{t.seeHidden}</LinkButton>}
    </Empty>
  );
}

function EmptyLibrary(): ReactNode {
  const { isOwner, canEdit } = useMe();
  const installed = useQuery(list("/v1/installations")).data;
  if (!installed) return null;
  const [title, text, to, next] =
    installed.length > 0
      ? [t.waitingTitle, t.waitingText, "/plugins/installed", t.connect]
      : [t.startTitle, t.startText, "/plugins", t.browse];
  return (
    <Empty icon={Sprout} title={title} text={isOwner ? text : t.askOwner}>
      {isOwner && (
        <LinkButton kind="primary" to={to}>
          {next}
        </LinkButton>
      )}
      {canEdit && <LinkButton to="/import">{t.importFile}</LinkButton>}
    </Empty>
  );
}
