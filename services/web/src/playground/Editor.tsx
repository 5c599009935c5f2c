import type { CompletionContext } from "@codemirror/autocomplete";
import { javascript, tsxLanguage } from "@codemirror/lang-javascript";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { complete } from "./completion";
import type { Field } from "./fields";
import { t } from "./words";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "light-dark(#7b3fa0, #d3a9ee)" },
  { tag: [tags.string, tags.special(tags.string), tags.attributeValue], color: "var(--accent)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: [tags.typeName, tags.tagName], color: "light-dark(#1f5c9e, #93bff0)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const look = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)" },
  ".cm-gutters, .cm-tooltip, .cm-panels": {
    background: "var(--shade)",
    color: "var(--muted)",
    borderColor: "var(--line)",
  },
  ".cm-activeLine, .cm-activeLineGutter": { background: "var(--hover)" },
  // Its own underline is an image, which the content security policy forbids.
  ".cm-lintRange-error": {
    backgroundImage: "none !important",
    textDecoration: "underline wavy var(--wrong)",
  },
  ".cm-cursor": { borderColor: "var(--ink)" },
  ".cm-selectionBackground": { background: "var(--marker) !important" },
});

interface Props {
  source: string;
  fields: Field[];
  /** Why it does not load. */
  fault?: string;
  onChange(source: string): void;
}

export function Editor({ source, fields, fault, onChange }: Props): ReactNode {
  const [host, view] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null)];
  const changed = useEffectEvent(onChange);
  const autocomplete = useEffectEvent((typing: CompletionContext) => complete(typing, fields));
  useEffect(() => {
    const element = host.current as HTMLElement;
    // In a shadow root it needs no style element, which the content security policy forbids.
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    const extensions = [
      [basicSetup, look, syntaxHighlighting(colours), EditorView.lineWrapping],
      [javascript({ jsx: true, typescript: true }), tsxLanguage.data.of({ autocomplete })],
      EditorView.contentAttributes.of({ "aria-label": t.source, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
    ];
    view.current = new EditorView({ root, parent: root, extensions });
    return () => view.current?.destroy();
  }, []);
  useEffect(() => {
    const { doc } = (view.current as EditorView).state;
    if (doc.toString() !== source)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: source } });
  }, [source]);
  useEffect(() => {
    const { state } = view.current as EditorView;
    const number = Number(/line (\d+)/.exec(fault ?? "")?.[1]);
    const line = number <= state.doc.lines && state.doc.line(number);
    const marks =
      fault && line ? [{ from: line.from, to: line.to, severity: "error" as const, message: fault }] : [];
    view.current?.dispatch(setDiagnostics(state, marks));
  }, [fault]);
  return <div ref={host} className="code-editor" />;
}
