import type { ReactNode } from "react";
import { dotted, moment, number } from "../language/format";
import { endingOf } from "./Chat";
import { nameOf } from "./cards/CallCard";
import { indented } from "./cards/Generic";
import type { Logged } from "./replay";
import { statuses, t } from "./words";

/** The same events as the chat's, one to a line. Deltas are left out, as they are after a reload. */
export function Trajectory({ events }: { events: Logged[] }): ReactNode {
  const starts = new Map(events.map(({ number, at }) => [number, at]));
  return (
    <ol className="trajectory" aria-label={t.trajectory}>
      {events.map(({ number: place, at, event }) => {
        const [label, summary, body] = lineOf(event) ?? [];
        const took = at - (starts.get(event.nodeId) ?? at);
        const head = (
          <>
            <strong>{label}</strong>
            <span className="one-line muted">{summary}</span>
            <small className="muted" title={moment(at)}>
              {took > 0 && `+${number(took)} ms`}
            </small>
          </>
        );
        return (
          label && (
            <li key={place} data-type={event.type}>
              {body ? (
                <details>
                  <summary>{head}</summary>
                  <pre className="plain">{body}</pre>
                </details>
              ) : (
                <div>{head}</div>
              )}
            </li>
          )
        );
      })}
    </ol>
  );
}

function lineOf(event: Logged["event"]): [label: string, summary?: string, body?: string] | undefined {
  switch (event.type) {
    case "turn/start":
      return [t.turn];
    case "user/queued":
      return [t.you, dotted(event.mode === "steer" ? t.steering : t.queued, event.text), event.text];
    case "user/message":
      return [t.you, event.text, event.text];
    case "step/start":
      return [t.step(event.step), event.model];
    case "assistant/message":
      return [t.answer, event.text, event.text];
    case "tool/call":
      return [
        nameOf(event.call),
        dotted(statuses[event.status], event.call.arguments),
        indented(event.call.arguments),
      ];
    case "tool/decision":
      return [t.you, t[event.decision]];
    case "tool/result":
      return [
        nameOf(event.call),
        dotted(event.result.isError ? statuses.failed : statuses.done, event.result.content),
        indented(event.result.content),
      ];
    case "turn/end":
      return [endingOf(event)];
  }
}
