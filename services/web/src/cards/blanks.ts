import type { Schemas } from "../api/client";
import { blankNode, blankNodesIn, isBlank, mapEnds, type Node, paragraph, textOf } from "./nodes";

export type Blank = Schemas["Blank"];

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Gives each blank a node: where it has one, else at its placeholder, else after the prompt. */
export function placeBlanks(prompt: Node[], blanks: Blank[]): Node[] {
  const placed = new Set(blankNodesIn(prompt).map((node) => node.blankId));
  const waiting = new Map<string, Blank[]>();
  for (const blank of blanks) {
    const { id, placeholder } = blank;
    if (placeholder && !placed.has(id))
      waiting.set(placeholder, [...(waiting.get(placeholder) ?? []), blank]);
  }
  const longestFirst = [...waiting.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(${longestFirst.map(escaped).join("|")})`);
  const place = ({ id, answer }: Blank): Node => {
    placed.add(id);
    return blankNode(id, answer);
  };
  // Blanks that share a placeholder take its occurrences in turn, and the last takes the rest.
  const next = (sharing: Blank[]): Blank => (sharing.length > 1 ? sharing.shift() : sharing[0]) as Blank;

  const nodes = mapEnds(prompt, (end) => {
    if (waiting.size === 0 || isBlank(end) || !end.text) return [end];
    return end.text.split(pattern).flatMap((text, index) => {
      return index % 2 === 1 ? [place(next(waiting.get(text) ?? []))] : text ? [{ ...end, text }] : [];
    });
  });
  return nodes.concat(blanks.filter(({ id }) => !placed.has(id)).map((blank) => paragraph(place(blank))));
}

/** What a card asks, as one line that gives no answer away. */
export function promptOf(card: Schemas["Card"] | Schemas["NewCard"]): string {
  if (typeof card.prompt === "string") return card.prompt;
  return textOf(placeBlanks(card.prompt, (card.type === "cloze" && card.data?.blanks) || [])).trim();
}
