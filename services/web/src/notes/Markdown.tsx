import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import footnotes from "markdown-it-footnote";
import { type ReactNode, useMemo } from "react";
import { Prose } from "../ui/Prose";

/** HTML in a note stays text. */
const parser = new MarkdownIt({ html: false, breaks: true, linkify: true }).use(cjkFriendly).use(footnotes);
// A column's alignment would be a `style` attribute, which the content security policy forbids.
parser.renderer.rules.th_open = () => "<th>";
parser.renderer.rules.td_open = () => "<td>";

export function Markdown({ text }: { text: string }): ReactNode {
  return <Prose className="reading" html={useMemo(() => parser.render(text), [text])} />;
}

/** A few lines of it as they read, from the line that a search matched. */
export function glimpse(text: string, at = 0): string {
  const before = [...text].slice(0, at).join("");
  const start = Math.max(before.lastIndexOf("\n") + 1, before.length - 40);
  const inlines = parser
    .parse(text.slice(start, start + 600).toWellFormed(), {})
    .flatMap((token) => token.children ?? [token]);
  return inlines
    .map(({ type, content }) => (/break|paragraph|heading/.test(type) ? " " : content))
    .join("")
    .trim();
}
