import { type To, useLocation } from "react-router";

export const sourceName = (source: { title: string; key: string }): string =>
  source.title.trim() ? source.title : source.key;

/** A key may hold any character, so it goes in the query. */
export const sourceLink = (plugin: string, source: string): string =>
  `/?${new URLSearchParams({ plugin, source })}`;

/** For what opens over the view that is showing. */
export function useOverlayLink(): (overlay: "excerpt" | "sources", value: string) => To {
  const { pathname, search } = useLocation();
  return (overlay, value) => {
    const query = new URLSearchParams(search);
    query.set(overlay, value);
    return { pathname, search: `?${query}` };
  };
}
