// A search's results, as one list that scrolls to any place. Only what is on the screen is read and drawn.

import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useWindowVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import { SearchX } from "lucide-react";
import { type ComponentType, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { call, type Input } from "../api/client";
import type { Item, Query } from "../api/queries";
import { Failure } from "./Failure";
import { Empty, Loading } from "./Page";
import { common } from "./words";

type Searchable = "/v1/excerpts" | "/v1/notes/search" | "/v1/cards/search";
type Terms = Record<string, string | number | undefined>;

/** Sixteen of the largest cards fill the 8 MiB at which the service ends a page early. */
const PAGE_SIZES: Record<Searchable, number> = {
  "/v1/excerpts": 40,
  "/v1/notes/search": 12,
  "/v1/cards/search": 16,
};
/** The service's highest `offset`. A browser's page cannot be much taller. */
const MOST_ROWS = 100_000;
const USUAL_HEIGHT = 140;

/** Where each list was left, for Back. An offset means nothing without the rows' heights. */
const places = new Map<string, { offset: number; sizes: VirtualItem[] }>();
const REMEMBERED_PLACES = 20;

interface Found<T> {
  terms: Terms;
  items: T[];
  total: number;
}

function page<P extends Searchable>(path: P, terms: Terms, number: number): Query<Found<Item<P>>> {
  const query = { ...terms, limit: PAGE_SIZES[path], offset: number * PAGE_SIZES[path] };
  return {
    queryKey: [path, terms, number],
    queryFn: async () => {
      const found: unknown = await call("get", path, { query } as unknown as Input<"get", P>);
      return { ...(found as Found<Item<P>>), terms };
    },
  };
}

interface Props<P extends Searchable> {
  path: P;
  terms: Terms;
  row: ComponentType<{ item: Item<P> }>;
  count(total: number): string;
  /** In place of "nothing matches". */
  empty?: ReactNode;
}

export function Results<P extends Searchable>({ path, terms, row, count, empty }: Props<P>): ReactNode {
  const first = useQuery({ ...page(path, terms, 0), placeholderData: keepPreviousData });
  if (!first.data) return first.error ? <Failure error={first.error} retry={first.refetch} /> : <Loading />;
  const { total } = first.data;
  return (
    <div aria-busy={first.isPlaceholderData}>
      <p className={total > 0 ? "count" : "unseen"} role="status">
        {count(total)}
      </p>
      {total === 0 &&
        !first.isPlaceholderData &&
        (empty || <Empty icon={SearchX} title={common.nothingFound} text={common.nothingFoundHint} />)}
      {total > 0 && <Rows key={JSON.stringify(first.data.terms)} path={path} first={first.data} row={row} />}
      {total > MOST_ROWS && <p className="count">{common.listEnds(MOST_ROWS)}</p>}
    </div>
  );
}

function Rows<P extends Searchable>(
  props: Pick<Props<P>, "path" | "row"> & { first: Found<Item<P>> },
): ReactNode {
  const { path, first, row: Row } = props;
  const element = useRef<HTMLUListElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => setTop(Math.round((element.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const visit = JSON.stringify([useLocation().key, first.terms]);
  const [left] = useState(places.get(visit));
  const list = useWindowVirtualizer({
    count: Math.min(first.total, MOST_ROWS),
    estimateSize: () => USUAL_HEIGHT,
    overscan: 3,
    scrollMargin: top,
    initialMeasurementsCache: left?.sizes,
  });
  useLayoutEffect(() => {
    if (left) scrollTo(0, left.offset);
  }, [left]);
  useLayoutEffect(
    () => () => {
      places.set(visit, { offset: list.scrollOffset ?? 0, sizes: list.takeSnapshot() });
      for (const old of [...places.keys()].slice(0, -REMEMBERED_PLACES)) places.delete(old);
    },
    [list, visit],
  );
  const rows = list.getVirtualItems();
  const pageOf = (index: number): number => Math.floor(index / PAGE_SIZES[path]);
  const ahead = Math.min((rows.at(-1)?.index ?? 0) + 6, list.options.count - 1);
  const numbers = [...new Set([...rows.map(({ index }) => pageOf(index)), pageOf(ahead)])].filter(
    (it) => it > 0,
  );
  const pages = useQueries({ queries: numbers.map((number) => page(path, first.terms, number)) });
  return (
    <ul ref={element} className="results" style={{ height: list.getTotalSize() }}>
      {rows.map(({ index, start, size }) => {
        const later = pages[numbers.indexOf(pageOf(index))];
        const item = (later ? later.data : first)?.items[index % PAGE_SIZES[path]];
        return (
          <li
            key={index}
            ref={list.measureElement}
            data-index={index}
            aria-setsize={first.total}
            aria-posinset={index + 1}
            style={{ top: start - top }}
          >
            {item ? (
              <Row item={item} />
            ) : later?.error ? (
              <Failure error={later.error} retry={later.refetch} />
            ) : (
              <div className="skeleton" style={{ height: size }} />
            )}
          </li>
        );
      })}
    </ul>
  );
}
