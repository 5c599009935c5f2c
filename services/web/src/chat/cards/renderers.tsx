// The cards of the built-in tools. Each only draws: its data and its actions are passed in.

import type { ReactNode } from "react";
import { Link, type To } from "react-router";
import type { Schemas } from "../../api/client";
import { dotted } from "../../language/format";
import { languageOf } from "../../language/words";
import { Button, LinkButton } from "../../ui/Button";
import { common } from "../../ui/words";
import { t } from "../words";

export interface Actions {
  /** As an ordinary message of the user's. */
  send(text: string): Promise<unknown>;
  linkToExcerpt(ref: string): To;
  decide(nodeId: number, decision: Schemas["CallDecision"]): Promise<unknown>;
}

/** It gives nothing for data of a shape that it does not know. */
type Renderer = (data: unknown, actions: Actions) => ReactNode | undefined;

const HITS_SHOWN = 3;

/** Whether each of `required` is a string, and each of `optional` one or absent. */
function has<Required extends string, Optional extends string = never>(
  value: unknown,
  required: Required[],
  optional: Optional[] = [],
): value is Record<Required, string> & Partial<Record<Optional, string>> {
  const fields = Object(value);
  return (
    required.every((name) => typeof fields[name] === "string") &&
    optional.every((name) => typeof (fields[name] ?? "") === "string")
  );
}

function hitsOf(data: unknown, draw: (hit: unknown) => ReactNode): ReactNode | undefined {
  const { total, hits } = Object(data);
  const drawn = Array.isArray(hits) && typeof total === "number" ? hits.map(draw) : undefined;
  if (!drawn?.every(Boolean)) return;
  return (
    <>
      <p className="muted">{t.found(drawn.length, total)}</p>
      <ul className="hits">{drawn.slice(0, HITS_SHOWN)}</ul>
      {drawn.length > HITS_SHOWN && (
        <details>
          <summary>{t.moreHits(drawn.length - HITS_SHOWN)}</summary>
          <ul className="hits">{drawn.slice(HITS_SHOWN)}</ul>
        </details>
      )}
    </>
  );
}

/** By a tool's name, and the version of its data. */
export const RENDERERS: Record<string, Record<number, Renderer>> = {
  search_excerpts: {
    1: (data, actions) =>
      hitsOf(
        data,
        (hit) =>
          has(hit, ["ref", "quote", "source"], ["author", "location"]) && (
            <li key={hit.ref}>
              <Link
                className="reading two-lines"
                lang={languageOf(hit.quote)}
                to={actions.linkToExcerpt(hit.ref)}
                preventScrollReset
              >
                {hit.quote}
              </Link>
              <div className="spread">
                <small className="muted">{dotted(hit.source, hit.author, hit.location)}</small>
                <Button kind="quiet" action={() => actions.send(t.relatedMessage(hit.source, hit.quote))}>
                  {t.findRelated}
                </Button>
              </div>
            </li>
          ),
      ),
  },
  search_notes: {
    1: (data) =>
      hitsOf(
        data,
        (hit) =>
          has(hit, ["ref", "title", "text"]) && (
            <li key={hit.ref}>
              <Link to={`/notes/${hit.ref}`}>
                <strong>{hit.title || common.untitled}</strong>
              </Link>
              <p className="muted two-lines">{hit.text}</p>
            </li>
          ),
      ),
  },
  create_card: {
    1: (data) =>
      has(data, ["id"]) ? <LinkButton to={`/cards/${data.id}`}>{t.openCard}</LinkButton> : undefined,
  },
  run_action: {
    1: (data) =>
      has(data, ["message"], ["ref", "cardId"]) ? (
        <p className="spread">
          {data.message}
          <LinkButton to={data.cardId ? `/cards/${data.cardId}` : `/notes/${data.ref}`}>{t.open}</LinkButton>
        </p>
      ) : undefined,
  },
};
