import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Field } from "./fields";

/** By what stands before the dot: each member, and its signature. */
const MEMBERS: Record<string, Record<string, string>> = {
  context: { fetch: "(url, init?)", fs: "", search: "", flashcards: "", command: "(program, args?)" },
  "context.fs": { readFile: "(path)", writeFile: "(path, text)", readdir: "()", remove: "(path)" },
  "context.search": { excerpts: "({q, limit})", notes: "({q, limit})", sources: "({q, limit})" },
  "context.flashcards": { listDecks: "()", createDeck: "({name})", createCard: "({deckId, type, prompt})" },
  z: {
    string: "()",
    number: "()",
    boolean: "()",
    enum: "([…])",
    array: "(item)",
    object: "({…})",
    url: "()",
  },
  console: { log: "(…)", info: "(…)", warn: "(…)", error: "(…)" },
};

/** `params` completes from the tool's own schema. */
export function complete(typing: CompletionContext, fields: Field[]): CompletionResult | null {
  const typed = typing.matchBefore(/[\w.]+\.\w*/)?.text ?? "";
  const owner = typed.slice(0, typed.lastIndexOf("."));
  const members =
    owner === "params"
      ? fields.map(({ name, schema }) => [name, `: ${schema.enum?.join(" | ") ?? schema.type ?? "unknown"}`])
      : Object.entries(MEMBERS[owner] ?? {});
  const options: Completion[] = members.map(([label = "", detail]) => ({ label, detail, type: "property" }));
  return options.length > 0
    ? { from: typing.pos - typed.length + owner.length + 1, options, validFor: /^\w*$/ }
    : null;
}
