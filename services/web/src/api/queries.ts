// The cache holds all that the app knows of the service. A page suspends until its own data is there, with
// `useRead` and `useList`. What comes and goes within a page must not hold it up, and uses `useQuery`.

import {
  type InfiniteData,
  keepPreviousData,
  QueryClient,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
  useSuspenseQuery,
} from "@tanstack/react-query";
import { type Answer, ApiError, call, type Input, type Path } from "./client";

export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5000,
      // The service may be on this machine, which needs no network.
      networkMode: "always",
      refetchOnReconnect: true,
      retry: (failures, error) =>
        failures < 2 && error instanceof ApiError && [0, 503].includes(error.problem.status),
    },
  },
});

type Readable = Path<"get">;
type Page<T> = { items: T[]; nextCursor: string | null };
type Listable = { [P in Readable]: Answer<"get", P> extends Page<unknown> ? P : never }[Readable];
export type Item<P extends Listable> = Answer<"get", P> extends Page<infer T> ? T : never;

export interface Query<T> {
  queryKey: unknown[];
  queryFn(): Promise<T>;
}

export function read<P extends Readable>(path: P, input?: Input<"get", P>): Query<Answer<"get", P>> {
  return { queryKey: [path, input], queryFn: () => call("get", path, input) };
}

async function page<P extends Listable>(
  path: P,
  input?: Input<"get", P>,
  cursor?: string,
): Promise<Page<Item<P>>> {
  const query = { ...(input as { query?: object } | undefined)?.query, cursor };
  return (await call("get", path, { ...input, query } as unknown as Input<"get", P>)) as Page<Item<P>>;
}

/** Every page of a list that is never very long. */
export function list<P extends Listable>(path: P, input?: Input<"get", P>): Query<Item<P>[]> {
  async function from(cursor?: string): Promise<Item<P>[]> {
    const { items, nextCursor } = await page(path, input, cursor);
    return nextCursor ? items.concat(await from(nextCursor)) : items;
  }
  return { queryKey: [path, input, "all"], queryFn: () => from() };
}

export function useRead<P extends Readable>(path: P, input?: Input<"get", P>): Answer<"get", P> {
  return useSuspenseQuery(read(path, input)).data;
}

export function useList<P extends Listable>(path: P, input?: Input<"get", P>): Item<P>[] {
  return useSuspenseQuery(list(path, input)).data;
}

export type Pages<T> = UseInfiniteQueryResult<T[]>;

export function usePages<P extends Listable>(path: P, input?: Input<"get", P>): Pages<Item<P>> {
  return useInfiniteQuery({
    queryKey: [path, input, "pages"],
    queryFn: ({ pageParam }) => page(path, input, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (last) => last.nextCursor,
    select: (data: InfiniteData<Page<Item<P>>>) => data.pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
  });
}

/** Reads again what is on the screen, and forgets what is not. Without `paths`, that is everything. */
export async function refresh(paths = /./): Promise<void> {
  const predicate = ({ queryKey }: { queryKey: readonly unknown[] }): boolean =>
    paths.test(String(queryKey[0]));
  cache.removeQueries({ predicate, type: "inactive", fetchStatus: "idle" });
  // A first read that is under way may have come too early, and would not be started again.
  await cache.cancelQueries({ predicate, type: "active" });
  await cache.invalidateQueries({ predicate });
}
