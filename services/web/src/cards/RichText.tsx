import { createElement, Fragment, type ReactNode } from "react";
import { languageOf } from "../language/words";
import { Outside } from "../ui/Outside";
import { common } from "../ui/words";
import { BLOCK_TAGS, inlineTest, isBlank, markTagsOf, type Node, stringIn, textOf } from "./nodes";

type DrawBlank = (node: Node) => ReactNode;

export const withMarks = (node: Node, text: ReactNode): ReactNode =>
  markTagsOf(node).reduce((inner, tag) => createElement(tag, null, inner), text);

/** Of an element that is not known, it draws the children and nothing else. */
function drawNodes(nodes: Node[], drawBlank: DrawBlank = (node) => stringIn(node.answer)): ReactNode {
  const isInline = inlineTest(nodes);
  const draw = (node: Node): ReactNode => {
    if (!node.children) return withMarks(node, node.text);
    if (isBlank(node)) return drawBlank(node);
    const inner = drawNodes(node.children, drawBlank);
    switch (node.type) {
      case "divider":
        return <hr />;
      case "link":
        return <Outside href={node.url}>{inner}</Outside>;
      case "image":
        return <Outside href={node.url}>[{textOf(node.children) ? inner : common.image}]</Outside>;
      case "table":
        return createElement("table", null, createElement("tbody", null, inner));
      case "table-row":
        return <tr className={node.header === true ? "header" : undefined}>{inner}</tr>;
      case "table-cell":
        return <td>{inner}</td>;
      case "numbered-list":
        return <ol start={typeof node.start === "number" ? node.start : undefined}>{inner}</ol>;
      default:
        if (!BLOCK_TAGS.has(node.type ?? "") && !textOf(node.children).trim())
          return <small className="muted">[{node.type}]</small>;
        return createElement(
          BLOCK_TAGS.get(node.type ?? "") ?? (isInline(node) ? "span" : "div"),
          null,
          inner,
        );
    }
  };
  return nodes.map((node, key) => createElement(Fragment, { key }, draw(node)));
}

export function RichText({ nodes, drawBlank }: { nodes: Node[]; drawBlank?: DrawBlank }): ReactNode {
  return (
    <div className="prose reading plain" lang={languageOf(textOf(nodes))} dir="auto">
      {drawNodes(nodes, drawBlank)}
    </div>
  );
}
