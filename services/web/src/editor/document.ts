// A card's nodes as Slate's document, and back. Slate drops whatever does not fit its own rules, so all that
// the editor does not know is sealed in an atom, which can be moved or deleted but not changed.

import type { BaseEditor, Descendant } from "slate";
import type { HistoryEditor } from "slate-history";
import type { ReactEditor } from "slate-react";
import { BLOCK_TAGS, inlineTest, LEAF, type Node, paragraph } from "../cards/nodes";

type Leaf = Node & { text: string };

export interface Part {
  /** An `element` can be typed in. A `run` holds text that stood beside blocks, as in a list item with a sublist. */
  kind: "element" | "atom" | "run";
  /** Of an element, all but its children. */
  node: Node;
  isInline: boolean;
  children: Descendant[];
}

declare module "slate" {
  interface CustomTypes {
    Editor: BaseEditor & ReactEditor & HistoryEditor;
    Element: Part;
    Text: Leaf;
  }
}

export const atom = (node: Node, isInline: boolean): Part => ({
  kind: "atom",
  node,
  isInline,
  children: [{ text: "" }],
});

const isPart = (part: Descendant): part is Part => !("text" in part);

function partOf(node: Node, isInline: boolean): Descendant {
  const { children, ...attributes } = node;
  if (!children) return node.text && (node.type ?? LEAF) === LEAF ? (node as Leaf) : atom(node, true);
  const isKnown = isInline
    ? node.type === "link" && children.every(inlineTest(children))
    : BLOCK_TAGS.has(node.type ?? "");
  return isKnown
    ? { kind: "element", node: attributes, isInline, children: partsOf(children) }
    : atom(node, isInline);
}

const isPadding = (node: Node): boolean =>
  node.text === "" &&
  (node.type ?? LEAF) === LEAF &&
  Object.keys(node).every((name) => name === "text" || name === "type");

function partsOf(siblings: Node[], areBlocks = false): Descendant[] {
  const isInline = inlineTest(siblings);
  const nodes = siblings.filter((node) => !isPadding(node));
  if (!areBlocks && nodes.every(isInline))
    return [{ type: LEAF, text: "" }, ...nodes.map((node) => partOf(node, true))];
  const blocks: Part[] = [];
  for (const node of nodes) {
    if (!isInline(node)) {
      blocks.push(partOf(node, false) as Part);
      continue;
    }
    if (blocks.at(-1)?.kind !== "run") blocks.push({ kind: "run", node: {}, isInline: false, children: [] });
    blocks.at(-1)?.children.push(partOf(node, true));
  }
  return blocks;
}

export const toDocument = (nodes: Node[]): Descendant[] =>
  partsOf(nodes.length > 0 ? nodes : [paragraph()], true);

function nodesOf(parts: Descendant[], isTop: boolean): Node[] {
  return parts.flatMap((part, index): Node[] => {
    if (!isPart(part)) return part.text ? [{ type: LEAF, ...part }] : [];
    if (part.kind === "atom") return [part.node];
    const children = nodesOf(part.children, false);
    if (part.kind === "element")
      return [{ ...part.node, children: children.length > 0 ? children : [{ type: LEAF, text: "" }] }];
    // Text cannot stand at the top, and two runs in a row are a line that the user broke.
    const isApart = isTop
      ? children.some((node) => !node.children)
      : (parts[index - 1] as Part | undefined)?.kind === "run";
    return isApart ? [paragraph(...children)] : children;
  });
}

export const fromDocument = (document: Descendant[]): Node[] => nodesOf(document, true);
