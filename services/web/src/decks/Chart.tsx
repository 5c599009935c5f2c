import "./chart.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { list } from "../api/queries";
import { calendarDay, number } from "../language/format";
import { t } from "./words";

export function Chart({ deckId }: { deckId?: string }): ReactNode {
  const days = useQuery(list("/v1/reviews/days", { query: { deckId } })).data ?? [];
  const [pointed, setPointed] = useState<(typeof days)[number]>();
  const total = (kind: "done" | "due"): number => days.reduce((sum, day) => sum + day[kind], 0);
  const highest = Math.max(4, ...days.map(({ done, due }) => done + due));
  const summary = t.summary(total("done"), total("due"));
  const [first, last] = [days[0], days.at(-1)];
  if (deckId && total("done") + total("due") === 0) return null;
  return (
    <figure className="chart panel" aria-label={t.chart}>
      <figcaption className="spread">
        <span>{pointed ? t.day(calendarDay(pointed.date), pointed.done, pointed.due) : summary}</span>
        <small className="cluster muted">
          <i className="done" /> {t.done} <i className="due" /> {t.coming}
        </small>
      </figcaption>
      <div
        className="bars"
        role="img"
        aria-label={summary}
        data-highest={number(highest)}
        onPointerLeave={() => setPointed(undefined)}
      >
        {days.map((day) => (
          <div key={day.date} onPointerEnter={() => setPointed(day)}>
            <i className="due" style={{ height: `${(100 * day.due) / highest}%` }} />
            <i className="done" style={{ height: `${(100 * day.done) / highest}%` }} />
          </div>
        ))}
      </div>
      <small className="axis muted" aria-hidden>
        <span>{first && calendarDay(first.date)}</span>
        <span>{t.today}</span>
        <span>{last && calendarDay(last.date)}</span>
      </small>
    </figure>
  );
}
