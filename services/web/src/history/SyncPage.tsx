import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { usePages, useRead } from "../api/queries";
import { date, dotted } from "../language/format";
import { Quote } from "../library/Excerpt";
import { sourceLink, sourceName, useOverlayLink } from "../library/links";
import { usePathId } from "../shell/pathId";
import { Page, Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { isAlarming, MassRemoval } from "./MassRemoval";
import { syncCounts, syncName, syncOrigin, UndoButton } from "./Sync";
import { changeKinds, fieldNames, t } from "./words";

const TONES = { inserted: "good", restored: "good", deleted: "bad", updated: "", moved: "" };

export function SyncPage(): ReactNode {
  const path = { syncId: usePathId() };
  const sync = useRead("/v1/syncs/{syncId}", { path });
  const changes = usePages("/v1/syncs/{syncId}/changes", { path, query: { limit: 50 } });
  return (
    <Page
      title={syncName(sync)}
      subtitle={syncOrigin(sync)}
      back={{ to: "/history", label: t.title }}
      actions={<UndoButton sync={sync} />}
    >
      {isAlarming(sync) && <MassRemoval sync={sync} />}
      <ul className="rows" aria-label={t.sources}>
        {sync.sources.map((source) => (
          <Row
            key={source.key}
            to={sourceLink(sync.pluginId, source.key)}
            title={sourceName(source)}
            text={t.liveCounts(source.liveBefore, source.liveAfter)}
          />
        ))}
      </ul>
      <Section title={t.changes} text={syncCounts(sync)}>
        <Paged pages={changes}>{(change) => <Change key={change.ref} change={change} />}</Paged>
      </Section>
    </Page>
  );
}

function Change({
  change: { ref, change: kind, before, after },
}: {
  change: Schemas["ExcerptChange"];
}): ReactNode {
  const overlayLink = useOverlayLink();
  const isReworded = before && (before.quote !== after.quote || before.note !== after.note);
  const others = (Object.keys(fieldNames) as (keyof typeof fieldNames)[]).map((field) => {
    const [old, now] = [before?.[field], after[field]];
    if (!before || JSON.stringify(old) === JSON.stringify(now)) return false;
    const show = (value: unknown): string => (typeof value === "number" ? date(value) : String(value ?? "—"));
    return field === "anchor" ? fieldNames.anchor : `${fieldNames[field]} ${show(old)} → ${show(now)}`;
  });
  return (
    <li className="row">
      <div className="heading">
        <div className="stack tight">
          <div className="cluster">
            <Link
              className={`badge ${TONES[kind]}`}
              to={overlayLink("excerpt", ref)}
              title={t.details}
              preventScrollReset
            >
              {changeKinds[kind]}
            </Link>
            <small className="muted">
              {dotted(kind === "moved" && before && t.movedFrom(before.sourceKey), ...others) ||
                after.location}
            </small>
          </div>
          {isReworded && (
            <>
              <small className="muted">{t.before}</small>
              <Quote item={{ ...before, deleted: true }} isWhole />
              <small className="muted">{t.after}</small>
            </>
          )}
          <Quote item={after} isWhole={!!isReworded} />
        </div>
      </div>
    </li>
  );
}
