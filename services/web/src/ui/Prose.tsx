// HTML from a README or a note. It is parsed into a document that loads and runs nothing, and drawn again
// from a short list of elements, with no attribute but a link's address.

import { createElement, Fragment, type ReactNode, useMemo } from "react";
import { Link } from "react-router";
import { languageOf } from "../language/words";
import { useOverlayLink } from "../library/links";
import { Outside } from "./Outside";
import { common } from "./words";

const KEPT = new Set(
  `blockquote ul li dl dt dd pre code kbd em i strong b s del sub sup details summary table thead tbody tr th td`.split(
    " ",
  ),
);
const DEEPEST = 60;

type Policies = { createPolicy(name: string, rules: object): { createHTML(html: string): string } };
const asItIs = { createHTML: (html: string): string => html };
const inert = (window as { trustedTypes?: Policies }).trustedTypes?.createPolicy("inert", asItIs) ?? asItIs;

function Citation({ cited, children }: { cited: string; children: ReactNode }): ReactNode {
  return (
    <Link className="citation" to={useOverlayLink()("excerpt", cited)} preventScrollReset>
      {children}
    </Link>
  );
}

function draw(node: Node, depth: number): ReactNode {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element)) return null;
  if (depth > DEEPEST) return node.textContent;
  const tag = node.localName;
  const inner = [...[...node.childNodes].entries()].map(([key, child]) =>
    createElement(Fragment, { key }, draw(child, depth + 1)),
  );
  if (tag === "br" || tag === "hr") return createElement(tag);
  if (tag === "a") {
    const href = node.getAttribute("href");
    const cited = /^excerpt:([\w-]+)$/.exec(href ?? "")?.[1];
    return cited ? <Citation cited={cited}>{inner}</Citation> : createElement(Outside, { href }, inner);
  }
  if (tag === "ol") return createElement(tag, { start: (node as HTMLOListElement).start }, inner);
  // The page has the first heading.
  if (/^h[1-6]$/.test(tag)) return createElement(`h${Math.min(6, Number(tag[1]) + 1)}`, null, inner);
  if (tag === "img") {
    // Loading it would tell another host who is reading.
    const label = `[${node.getAttribute("alt") || common.image}]`;
    return node.closest("a") ? label : <Outside href={node.getAttribute("src")}>{label}</Outside>;
  }
  if (tag === "p")
    return createElement(tag, { lang: languageOf(node.textContent ?? ""), dir: "auto" }, inner);
  return createElement(KEPT.has(tag) ? tag : Fragment, null, inner);
}

export function Prose({ html, className = "" }: { html: string; className?: string }): ReactNode {
  const drawn = useMemo(
    () => draw(new DOMParser().parseFromString(inert.createHTML(html), "text/html").body, 0),
    [html],
  );
  return <div className={`prose ${className}`}>{drawn}</div>;
}
