import { ArrowUpRight, Ellipsis, PenLine } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { date, dotted } from "../language/format";
import { languageOf } from "../language/words";
import { Marked } from "../ui/Marked";
import { Outside } from "../ui/Outside";
import type { Choice } from "../ui/Picker";
import { sourceLink, sourceName, useOverlayLink } from "./links";
import { t } from "./words";

const SHOWN_IN_LISTS = 900;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arab}\p{sc=Hebr}]/u;

interface QuoteProps {
  item: Schemas["ItemFields"] & { deleted: boolean; matches?: Schemas["Match"][] };
  isWhole?: boolean;
  children?: ReactNode;
}

/** An item's text and the reader's comment, over a footer. */
export function Quote({ item, isWhole, children }: QuoteProps): ReactNode {
  const { quote, note, color, matches } = item;
  const most = isWhole ? undefined : SHOWN_IN_LISTS;
  const isColoured = !!color && /^#?\w+$/.test(color) && CSS.supports("color", color);
  return (
    <article
      className="excerpt"
      dir={RIGHT_TO_LEFT.test(quote) ? "rtl" : undefined}
      data-removed={item.deleted}
      data-coloured={isColoured}
      style={
        isColoured ? ({ "--colour": color.replace(/^yellow$/i, "goldenrod") } as CSSProperties) : undefined
      }
    >
      <blockquote className="reading plain" lang={languageOf(quote)} dir="auto">
        <Marked text={quote} field="quote" matches={matches} most={most} />
      </blockquote>
      {note?.trim() && (
        <p className="comment">
          <PenLine />
          <span className="plain" dir="auto">
            <Marked text={note} field="note" matches={matches} most={most} />
          </span>
        </p>
      )}
      {children && <footer>{children}</footer>}
    </article>
  );
}

interface Props {
  excerpt: Schemas["Excerpt"] & { matches?: Schemas["Match"][] };
  isInSource?: boolean;
  /** It is what the drawer shows. */
  isOpen?: boolean;
  children?: ReactNode;
}

export function Excerpt({ excerpt, isInSource, isOpen, children }: Props): ReactNode {
  const { source, matches, time, location } = excerpt;
  const details = useOverlayLink()("excerpt", excerpt.ref);
  const isCut = !isOpen && [excerpt.quote, excerpt.note].some((text) => text && text.length > SHOWN_IN_LISTS);
  return (
    <Quote item={excerpt} isWhole={isOpen}>
      <div className="cluster">
        <span>
          {!isInSource && (
            <Link to={sourceLink(excerpt.pluginId, source.key)}>
              <strong>
                <Marked text={sourceName(source)} field="title" matches={matches} most={90} />
              </strong>
              {source.author && " · "}
              <Marked text={source.author ?? ""} field="author" matches={matches} most={60} />
            </Link>
          )}
          {dotted(!isInSource && " ", location, time !== null && date(time))}
        </span>
        {excerpt.deleted && <span className="badge warning">{t.removed}</span>}
        {excerpt.hidden && <span className="badge">{t.hidden}</span>}
        {!isOpen &&
          excerpt.tags.map((tag) => (
            <Link key={tag} className="tag" to={`/?${new URLSearchParams({ tag })}`}>
              <span className="one-line">{tag}</span>
            </Link>
          ))}
        {isCut && (
          <Link className="tag" to={details} preventScrollReset>
            {t.readAll}
          </Link>
        )}
      </div>
      {!isOpen && excerpt.openUrl && (
        <Outside
          className="button quiet square"
          href={excerpt.openUrl}
          aria-label={t.openOrigin}
          title={t.openOrigin}
        >
          <ArrowUpRight />
        </Outside>
      )}
      {!isOpen && (
        <Link
          className="button quiet square"
          to={details}
          preventScrollReset
          aria-label={t.details}
          title={t.details}
        >
          <Ellipsis />
        </Link>
      )}
      {children}
    </Quote>
  );
}

export function excerptChoice(excerpt: Schemas["FoundExcerpt"], choose: () => void): Choice {
  const isIn = (field: string): boolean => excerpt.matches.some((match) => match.field === field);
  const field = isIn("note") && !isIn("quote") ? "note" : "quote";
  const text = excerpt[field] ?? "";
  return {
    key: excerpt.ref,
    text: (
      <Marked
        text={text}
        field={field}
        matches={excerpt.matches}
        most={languageOf(text) === "en" ? 150 : 70}
      />
    ),
    note: dotted(sourceName(excerpt.source), excerpt.source.author),
    choose,
  };
}
