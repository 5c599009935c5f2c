// A card's rich text. Any plugin may have written it, so an attribute can be anything.

export interface Node {
  type?: string;
  text?: string;
  children?: Node[];
  [attribute: string]: unknown;
}

const BLANK = "flashcard-blank";
export const LEAF = "formatted";

export const stringIn = (attribute: unknown): string => (typeof attribute === "string" ? attribute : "");

export const leaf = (text: string): Node => ({ type: LEAF, text });
export const paragraph = (...children: Node[]): Node => ({ type: "paragraph", children });

/** The elements that Markdown becomes, and what each is drawn as. */
export const BLOCK_TAGS = new Map(
  Object.entries({
    paragraph: "p",
    heading: "h3",
    blockquote: "blockquote",
    "code-block": "pre",
    footnote: "div",
    "bulleted-list": "ul",
    "numbered-list": "ol",
    "list-item": "li",
  }),
);

const MARK_TAGS = { code: "code", strikethrough: "s", italic: "em", bold: "strong" };

export const markTagsOf = (node: Node): string[] =>
  Object.entries(MARK_TAGS).flatMap(([mark, tag]) => (node[mark] === true ? [tag] : []));

const isBlock = ({ type }: Node): boolean =>
  BLOCK_TAGS.has(stringIn(type)) || /^(table.*|divider)$/.test(stringIn(type));

/** An element that is not known counts as inline when it stands beside text. */
export function inlineTest(siblings: Node[]): (node: Node) => boolean {
  const isCertain = (node: Node): boolean =>
    !node.children || [BLANK, "link", "image"].includes(node.type ?? "");
  const isAmongText = siblings.some(isCertain);
  return (node) => isCertain(node) || (isAmongText && !isBlock(node));
}

/** As it reads, with `____` for a blank. */
export function textOf(nodes: Node[]): string {
  const isInline = inlineTest(nodes);
  const textIn = (node: Node): string => {
    if (!node.children) return node.text ?? "";
    return node.type === BLANK ? "____" : textOf(node.children) + (isInline(node) ? "" : " ");
  };
  return nodes.map(textIn).join("");
}

/** Replaces each leaf and each blank, in the order that they are read. */
export function mapEnds(nodes: Node[], replace: (end: Node) => Node[]): Node[] {
  return nodes.flatMap((node) =>
    node.children && node.type !== BLANK
      ? [{ ...node, children: mapEnds(node.children, replace) }]
      : replace(node),
  );
}

export const isBlank = (node: Node): boolean => node.type === BLANK && !!node.children;

export function blankNodesIn(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => (isBlank(node) ? [node] : blankNodesIn(node.children ?? [])));
}

export const blankNode = (blankId: string, answer: string): Node => ({
  type: BLANK,
  blankId,
  answer,
  children: [leaf("")],
});
