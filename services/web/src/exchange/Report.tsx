import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { dotted } from "../language/format";
import { languageOf } from "../language/words";
import { Row } from "../ui/Page";
import { common } from "../ui/words";
import { causes, t } from "./words";

const REMARKS_SHOWN = 100;
const COUNTS = ["inserted", "updated", "notes", "decks", "cards", "reviews"] as const;

export function Report({
  report,
  hasSamples,
}: {
  report: Schemas["ImportReport"];
  hasSamples: boolean;
}): ReactNode {
  const changes = dotted(...COUNTS.map((name) => report[name] > 0 && t[name](report[name])));
  const place = report.format === "koreader" ? t.entry : t.line;
  const remarks = (title: string, listed: Schemas["ImportRemark"][], count: number): ReactNode =>
    count > 0 && (
      <details className="remarks">
        <summary>{title}</summary>
        <ul className="muted">
          {listed.slice(0, REMARKS_SHOWN).map(({ line, code, reason }) => (
            <li key={`${line} ${reason}`}>{place(line) + causes[code](reason)}</li>
          ))}
          {count > REMARKS_SHOWN && <li>{t.andMore(count - REMARKS_SHOWN)}</li>}
        </ul>
      </details>
    );
  return (
    <div className="stack">
      <p role="status">{changes ? dotted(changes, t.sources(report.sourceCount)) : t.nothingNew}</p>
      {hasSamples && (
        <ul className="rows">
          {report.samples.map(({ title, author, quote }) => (
            <Row
              key={`${title} ${author} ${quote}`}
              title={dotted(title || common.untitled, author)}
              text={
                <span className="reading two-lines sample" lang={languageOf(quote)}>
                  {quote}
                </span>
              }
            />
          ))}
        </ul>
      )}
      {remarks(t.skipped(report.skippedCount), report.skipped, report.skippedCount)}
      {remarks(t.warnings(report.warningCount), report.warnings, report.warningCount)}
    </div>
  );
}
