// The app's pure functions, on seeded random input.

import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { placeBlanks } from "../src/cards/blanks.ts";
import { blankNodesIn } from "../src/cards/nodes.ts";
import { fromDocument } from "../src/editor/document.ts";
import { editorOf } from "../src/editor/slate.ts";
import { piecesOf } from "../src/ui/highlights.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 2027, numRuns: 500 });
const words = fc.string({ unit: fc.constantFrom("a", " ", "学", "🎉", "_", "{1}", "$&") });

const { elements } = fc.letrec((tie) => ({
  leaf: fc.record(
    { type: fc.constantFrom("formatted", "mention"), text: words, bold: fc.constant(true), id: fc.nat(2) },
    { requiredKeys: ["text"], noNullPrototype: true },
  ),
  element: fc.record(
    {
      type: fc.constantFrom(
        "paragraph",
        "list-item",
        "blockquote",
        "link",
        "table",
        "formula",
        "flashcard-blank",
      ),
      children: fc.array(fc.oneof({ maxDepth: 4 }, tie("leaf"), tie("element")), { maxLength: 4 }),
      text: fc.constant("an attribute"),
      kind: fc.constant("atom"),
    },
    { requiredKeys: ["type", "children"], noNullPrototype: true },
  ),
  elements: fc.array(tie("element"), { minLength: 1, maxLength: 4 }),
}));

/** The same however plain text is cut into leaves. */
function meaningOf(nodes) {
  return nodes.flatMap(({ children, ...node }) => {
    if (children) return [{ ...node, children: meaningOf(children) }];
    const { type = "formatted", text, ...marks } = node;
    if (type !== "formatted" || (text === "" && Object.keys(marks).length > 0)) return [node];
    return [...text].map((letter) => ({ letter, ...marks }));
  });
}

test("the editor gives back any nodes that it was given", () => {
  holds(elements, (nodes) => {
    expect(meaningOf(fromDocument(editorOf(structuredClone(nodes)).children))).toEqual(meaningOf(nodes));
  });
});

test("every blank gets a place, and the rest of the prompt stays", () => {
  const placeholders = fc.array(fc.constantFrom("_", "__", "{1}", "$&", null), {
    minLength: 1,
    maxLength: 5,
  });
  holds(words, placeholders, (text, chosen) => {
    const blanks = chosen.map((placeholder, index) => ({ id: `${index}`, answer: "answer", placeholder }));
    const nodes = placeBlanks([{ type: "paragraph", children: [{ text }] }], blanks);
    expect(new Set(blankNodesIn(nodes).map(({ blankId }) => blankId))).toEqual(
      new Set(blanks.map(({ id }) => id)),
    );
    expect(nodes[0].children.map((node) => node.text ?? chosen[node.blankId]).join("")).toBe(text);
  });
});

test("marking matches keeps the text, and a window shows the first match", () => {
  holds(words, fc.nat(), fc.integer({ min: 6, max: 20 }), (filler, place, most) => {
    const points = [...filler.repeat(5)];
    const start = place % (points.length + 1);
    const text = points.toSpliced(start, 0, "X", "🎉").join("");
    const matches = [{ start, end: start + 2 }];
    expect(
      piecesOf(text, matches)
        .map((piece) => piece.text)
        .join(""),
    ).toBe(text);
    expect(piecesOf(text, matches, most).filter(({ isMatch }) => isMatch)).toMatchObject([{ text: "X🎉" }]);
  });
});
