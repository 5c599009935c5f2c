import { type To, useLocation } from "react-router";

export const sourceName = (source: { title: string; key: string }): string =>
  source.title.trim() || source.key;

/** A key may hold any character, so it goes in the query. */
export const sourceLink = (plugin: string, source: string): string =>
  `/?${new URLSearchParams({ plugin, source })}`;

/** An excerpt opens over whatever view is showing. */
export function useExcerptLink(): (ref: string) => To {
  const { pathname, search } = useLocation();
  return (ref) => {
    const query = new URLSearchParams(search);
    query.set("excerpt", ref);
    return { pathname, search: `?${query}` };
  };
}
