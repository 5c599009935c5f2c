import { pathPart } from "./address.js";
import { ValidationError } from "./errors.js";
import { Lines } from "./lines.js";
import type { Transport } from "./transport.js";
import type { Item, Schemas, StoredItem, SyncResult } from "./types.js";

const MAX_ITEMS = 20_000;
const MAX_BYTES = 64 << 20;
const PAGE_ITEMS = 5000;
const PAGE_CHARACTERS = 4 << 20;

/** Iterators and streams, which can be read only once. */
const spent = new WeakSet<object>();

export interface Source extends Details {
  key: string;
}

type Details = Schemas["SourceDetails"];
type Items = Iterable<Item> | AsyncIterable<Item>;

export interface WriteOptions {
  /** Give the counts, and write nothing. */
  dryRun?: boolean;
}

export interface Excerpts {
  /** Once before the first write. It need not be awaited: writes wait for it, and fail if it does. */
  register(provider: Schemas["Provider"]): Promise<void>;
  /** Makes `items` the whole source, all or nothing. If the iterable throws, nothing changes. */
  replace(source: Source, items: Items, options?: WriteOptions): Promise<SyncResult>;
  patch(
    source: Source,
    changes: { upsert?: readonly Item[]; remove?: readonly string[] },
    options?: WriteOptions,
  ): Promise<SyncResult>;
  sources(): Promise<Schemas["Source"][]>;
  /** Removed ones too. */
  items(key: string): Promise<StoredItem[]>;
}

export function excerpts(transport: Transport, warn: (message: string) => void): Excerpts {
  const { client } = transport;
  let registered: Promise<unknown> = Promise.resolve();
  const lines = new Lines();

  /** What is sent is taken at the call, because the caller may reuse its objects while this waits its turn. */
  async function write<Body>(
    key: string,
    body: Promise<Body> | Body,
    send: (body: Body) => Promise<SyncResult>,
  ): Promise<SyncResult> {
    const result = await lines.run(key, Promise.all([body, registered]), ([ready]) => send(ready));
    if (result.moved > 0) {
      warn(
        `${result.moved} items moved to ${JSON.stringify(key)} from other sources. An externalId must be ` +
          "unique across all sources: if yours are unique only within one, put its key in front.",
      );
    }
    return result;
  }

  async function replaceInPages(
    key: string,
    details: Details,
    items: Items,
    query: WriteOptions,
  ): Promise<SyncResult> {
    const { id } = await transport.send(details, (body) =>
      client.POST("/v1/sources/{key}/replacements", { params: { path: { key } }, ...body }),
    );
    let [number, total] = [0, 0];
    for await (const page of pagesOf(items)) {
      const params = { path: { id, number: number++ } };
      const staged = transport.send({ items: sendable(page, "items", total) }, (body) =>
        client.PUT("/v1/replacements/{id}/pages/{number}", { params, ...body }),
      );
      await naming(page, total, staged);
      total += page.length;
    }
    return transport.send({ total }, (body) =>
      client.POST("/v1/replacements/{id}/commit", { params: { path: { id }, query }, ...body }),
    );
  }

  return {
    register({ label, openUrl }) {
      const send = async (): Promise<void> => {
        await transport.send({ label, openUrl }, (body) => client.PUT("/v1/provider", body));
      };
      const done = registered.then(send, send);
      registered = done;
      done.catch(
        (error: Error) => transport.lifetime.signal.aborted || warn(`Registering failed: ${error.message}`),
      );
      return done;
    },
    async replace(source, given, { dryRun } = {}) {
      const [key, details, items] = [keyOf(source.key), detailsOf(source), take(given)];
      const params = { path: { key }, query: { dryRun } };
      const whole =
        Array.isArray(items) && items.length <= MAX_ITEMS
          ? transport.encode({ ...details, items: sendable(items, "items") })
          : undefined;
      return write(key, whole, (body) => {
        if (!body || body.size > MAX_BYTES) return replaceInPages(key, details, items, params.query);
        return naming(
          body.body.items,
          0,
          transport.data(() => client.PUT("/v1/sources/{key}", { params, ...body })),
        );
      });
    },
    async patch(source, changes, { dryRun } = {}) {
      const upsert = changes.upsert && sendable(changes.upsert, "upsert");
      const entries = { ...(changes as Schemas["Patch"]), upsert };
      const params = { path: { key: keyOf(source.key) }, query: { dryRun } };
      return write(params.path.key, transport.encode({ ...detailsOf(source), ...entries }), (body) =>
        naming(
          body.body.upsert ?? [],
          0,
          transport.data(() => client.PATCH("/v1/sources/{key}", { params, ...body })),
        ),
      );
    },
    sources: () => transport.all((cursor) => client.GET("/v1/sources", { params: { query: { cursor } } })),
    async items(key) {
      const path = { key: keyOf(key) };
      return transport.all((cursor) =>
        client.GET("/v1/sources/{key}/items", { params: { path, query: { cursor } } }),
      );
    },
  };
}

function keyOf(key: string): string {
  return pathPart("A source's key", key);
}

/** Refuses what would pass for an empty list, and so empty the source. */
function take(items: Items): Items {
  if (Array.isArray(items)) return items.slice();
  if (
    typeof items !== "object" ||
    items === null ||
    !(Symbol.iterator in items || Symbol.asyncIterator in items)
  ) {
    throw new TypeError("`items` must be an array or an iterable");
  }
  if (spent.has(items))
    throw new TypeError("This iterator was given to `replace` before, and is spent. Make a new one.");
  if (["next", "getReader", "pipe"].some((method) => method in items)) spent.add(items);
  return items;
}

/** JSON has no NaN, so a date that failed to parse would go as `null`, and clear the stored time. */
function sendable(items: readonly Item[], list: string, offset = 0): Schemas["Item"][] {
  const index = items.findIndex((item) => !Number.isFinite(item?.time ?? 0));
  if (index < 0) return items as Schemas["Item"][];
  const rule = { pointer: `/${list}/${index}/time`, detail: "must be a number of milliseconds since 1970" };
  throw new ValidationError({ code: "validation_failed", detail: rule.detail }, [rule]).naming(items, offset);
}

function detailsOf({ title, author, url }: Details): Details {
  return { title, author, url };
}

async function naming<T>(items: readonly Item[], offset: number, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof ValidationError ? error.naming(items, offset) : error;
  }
}

async function* pagesOf(items: Items): AsyncGenerator<Item[]> {
  let [page, characters]: [Item[], number] = [[], 0];
  for await (const item of items) {
    page.push(item);
    characters += (item?.quote?.length ?? 0) + (item?.note?.length ?? 0);
    if (page.length === PAGE_ITEMS || characters >= PAGE_CHARACTERS) {
      yield page;
      [page, characters] = [[], 0];
    }
  }
  if (page.length > 0) yield page;
}
