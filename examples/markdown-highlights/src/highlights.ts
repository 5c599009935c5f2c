import { createHash } from "node:crypto";
import type { Item } from "@excerpta/sdk";
import MarkdownIt, { type Token } from "markdown-it";

const FRONT_MATTER = /^---[\r\n].*?[\r\n]---(?![^\r\n])/s;
/** No text holds a NUL once it is parsed, so that can break up what only looks like a mark, such as `==` in code. */
const SPACER = "\0";
const HIGHLIGHT = new RegExp(
  [
    // Obsidian's comments, formulas and addresses are matched only to be passed over.
    "%%.*?%%",
    "\\$\\$.*?\\$\\$",
    "https?://[!-~]+",
    // With no space inside the marks, `a == b == c` is no highlight.
    "==(?![\\s=])(?<marked>(?:(?!\\s==\\S).){1,20000}?)(?<!\\s)==",
    "<mark>(?<tagged>.{1,20000}?)</mark>",
  ].join("|"),
  "gs",
);

const parser = new MarkdownIt({ html: true }).disable("text_join");
// Nothing is rendered, so any link may be taken for one.
parser.validateLink = (): boolean => true;

export interface Highlights {
  title: string | undefined;
  items: Item[];
}

export function highlightsIn(key: string, markdown: string): Highlights {
  const blocks = parser.parse(markdown.replace(FRONT_MATTER, ""), {});
  const found: Highlights = { title: undefined, items: [] };
  const repeats = new Map<string, number>();
  let location: string | undefined;
  for (const [index, { children }] of blocks.entries()) {
    const text = children?.map(textOf).join("") ?? "";
    if (blocks[index - 1]?.type === "heading_open") {
      location = shown(text.replaceAll("==", "")).slice(0, 500);
      if (blocks[index - 1]?.tag === "h1") found.title ??= location;
    }
    for (const { groups = {} } of text.matchAll(HIGHLIGHT)) {
      const quote = shown(groups.marked ?? groups.tagged ?? "");
      if (!quote) continue;
      // An id made of the words stays the same when they are moved or wrapped anew, and the file's part keeps it unique.
      const words = quote.normalize().replace(/\s+/g, " ");
      const repeat = repeats.get(words) ?? 0;
      repeats.set(words, repeat + 1);
      found.items.push({ externalId: `${hash(key)}:${hash(words)}-${repeat}`, quote, location });
    }
  }
  return found;
}

/** What a reader sees of it, and the marks of highlights. */
function textOf({ type, content }: Token): string {
  if (type === "text") return content;
  if (type === "softbreak" || type === "hardbreak") return "\n";
  if (type === "html_inline")
    return content.replace(/^<(\/?mark)\b.*|.+/is, (_, tag) => (tag ? `<${tag.toLowerCase()}>` : ""));
  return type === "image" ? "" : content.replace(/[=<%$]/g, `${SPACER}$&${SPACER}`);
}

function shown(text: string): string {
  const withoutWikiLinks = text.replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1");
  return withoutWikiLinks
    .replace(/<\/?mark>/g, "")
    .replaceAll(SPACER, "")
    .trim();
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}
