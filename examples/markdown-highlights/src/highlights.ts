import { createHash } from "node:crypto";
import type { Item } from "@excerpta/sdk";

const FRONT_MATTER = /^---\n.*?\n---(\n|$)/s;
const FENCED_CODE = /^ *(`{3,}(?![^\n]*`)|~{3,}).*?(^ *\1|(?![\s\S]))/gms;
/** Within one paragraph, and no longer than an excerpt may be. */
const WORDS = /(?:(?!\s==\S).|\n(?!\n)){1,20000}?/.source;
const PART = new RegExp(
  [
    "^(?<level>#{1,6}) (?=(?<heading>.*))",
    // Inline code and the targets of links are matched only to be passed over.
    "(?<ticks>`+)[^`\\n]+\\k<ticks>",
    "\\]\\([^)\\s]*",
    // With no space inside the marks, `a == b == c` is no highlight.
    `==(?![\\s=])(?<marked>${WORDS})(?<!\\s)==`,
    `<mark[^>\\n]*>(?<tagged>${WORDS})</mark>`,
  ].join("|"),
  "gm",
);

export interface Highlights {
  title: string | undefined;
  items: Item[];
}

export function highlightsIn(key: string, markdown: string): Highlights {
  const prose = markdown.replace(/\r\n?/g, "\n").replace(FRONT_MATTER, "").replace(FENCED_CODE, "");
  const found: Highlights = { title: undefined, items: [] };
  const repeats = new Map<string, number>();
  let location: string | undefined;
  for (const { groups = {} } of prose.matchAll(PART)) {
    if (groups.level) {
      location = groups.heading?.replaceAll("==", "").trim().slice(0, 500);
      if (groups.level === "#") found.title ??= location;
    }
    const quote = (groups.marked ?? groups.tagged)?.trim();
    if (!quote) continue;
    // An id made of the words stays the same when they are moved or wrapped anew, and the file's part keeps it unique.
    const words = quote.normalize().replace(/\s+/g, " ");
    const repeat = repeats.get(words) ?? 0;
    repeats.set(words, repeat + 1);
    found.items.push({ externalId: `${hash(key)}:${hash(words)}-${repeat}`, quote, location });
  }
  return found;
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}
