// What the editor can do to a document.

import { createEditor, Editor, Element, Range, Transforms } from "slate";
import { withHistory } from "slate-history";
import { ReactEditor, withReact } from "slate-react";
import { blankNode, isBlank, type Node } from "../cards/nodes";
import { randomId } from "../random";
import { atom, toDocument } from "./document";

const CLIPBOARD = "x-excerpta-nodes";

export function editorOf(nodes: Node[]): Editor {
  const editor = withHistory(withReact(createEditor(), CLIPBOARD));
  editor.isVoid = ({ kind }) => kind === "atom";
  // Slate also asks this of the editor itself, whose `isInline` is this function.
  editor.isInline = ({ isInline }) => isInline === true;
  // Another app's copy has other elements, so it is pasted as text.
  const { insertFragmentData } = editor;
  editor.insertFragmentData = (data) =>
    data.types.includes(`application/${CLIPBOARD}`) && insertFragmentData(data);
  editor.children = toDocument(nodes);
  Editor.normalize(editor, { force: true });
  editor.history = { undos: [], redos: [] };
  editor.operations = [];
  return editor;
}

/** Slate follows the browser's selection only ten times a second, which a quick hand outruns. */
export function catchUp(editor: Editor): void {
  const selection = ReactEditor.isFocused(editor) && getSelection();
  const range =
    selection && ReactEditor.toSlateRange(editor, selection, { exactMatch: false, suppressThrow: true });
  if (range) Transforms.select(editor, range);
}

export function toggleMark(editor: Editor, mark: string): void {
  if (Editor.marks(editor)?.[mark]) Editor.removeMark(editor, mark);
  else Editor.addMark(editor, mark, true);
}

/** The selected words, if they are plain text within one block. A double click may take a space along. */
export function blankable(editor: Editor): Range | undefined {
  if (!editor.selection || Range.isCollapsed(editor.selection)) return undefined;
  const range = Editor.unhangRange(editor, editor.selection);
  const parts = [...Editor.nodes(editor, { at: range, match: (part) => Element.isElement(part) })].map(
    ([part]) => part,
  );
  const lines = parts.filter((part) => !part.isInline && Editor.hasInlines(editor, part));
  const text = Editor.string(editor, range);
  if (lines.length !== 1 || parts.some(({ kind }) => kind === "atom") || !text.trim()) return undefined;
  const [start, end] = Range.edges(range);
  const [leading, trailing] = [text.length - text.trimStart().length, text.length - text.trimEnd().length];
  return {
    anchor: (leading > 0 && Editor.after(editor, start, { distance: leading, unit: "character" })) || start,
    focus: (trailing > 0 && Editor.before(editor, end, { distance: trailing, unit: "character" })) || end,
  };
}

export function makeBlank(editor: Editor): void {
  const range = blankable(editor);
  if (!range) return;
  Transforms.select(editor, range);
  Transforms.insertNodes(editor, atom(blankNode(randomId(), Editor.string(editor, range)), true));
  Transforms.move(editor);
}

/** Puts a blank's answer back as text. */
export function fillBlank(editor: Editor, id: string, answer: string): void {
  const match = (part: unknown): boolean =>
    Element.isElement(part) && isBlank(part.node) && part.node.blankId === id;
  Editor.withoutNormalizing(editor, () => {
    for (const [, at] of [...Editor.nodes(editor, { at: [], match })].reverse()) {
      Transforms.removeNodes(editor, { at });
      Transforms.insertNodes(editor, { text: answer }, { at });
    }
  });
}
