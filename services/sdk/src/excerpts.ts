import { pathPart } from "./address.js";
import { ValidationError } from "./errors.js";
import type { Transport } from "./transport.js";
import type { Item, Schemas, StoredItem, SyncResult } from "./types.js";

const MAX_ITEMS = 20_000;
const MAX_BYTES = 64 << 20;
const PAGE_ITEMS = 5000;
const PAGE_CHARACTERS = 4 << 20;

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
    changes: { upsert?: Item[]; remove?: string[] },
    options?: WriteOptions,
  ): Promise<SyncResult>;
  sources(): Promise<Schemas["Source"][]>;
  /** Removed ones too. */
  items(key: string): Promise<StoredItem[]>;
}

export function excerpts(transport: Transport, warn: (message: string) => void): Excerpts {
  const { client } = transport;
  let registered: Promise<unknown> = Promise.resolve();
  /** The last write to each source. They go in order, so that a retry cannot overwrite a later one. */
  const lastWrites = new Map<string, Promise<unknown>>();

  async function write(key: string, send: () => Promise<SyncResult>): Promise<SyncResult> {
    const turn = Promise.all([registered, lastWrites.get(pathPart("A source's key", key))]).then(send);
    const done = Promise.allSettled([turn, lastWrites.get(key)]);
    lastWrites.set(key, done);
    void done.then(() => lastWrites.get(key) === done && lastWrites.delete(key));
    const result = await turn;
    if (result.moved > 0) {
      warn(
        `${result.moved} items moved to ${JSON.stringify(key)} from other sources. An externalId must be ` +
          "unique across all sources: if yours are unique only within one, put its key in front.",
      );
    }
    return result;
  }

  async function replace(source: Source, items: Items, query: WriteOptions): Promise<SyncResult> {
    const path = { key: source.key };
    if (Array.isArray(items) && items.length <= MAX_ITEMS) {
      const encoded = await transport.encode({ ...detailsOf(source), items });
      if (encoded.size <= MAX_BYTES) {
        const put = () => client.PUT("/v1/sources/{key}", { params: { path, query }, ...encoded });
        return naming(items, 0, transport.data(put));
      }
    }
    const { id } = await transport.send(detailsOf(source), (body) =>
      client.POST("/v1/sources/{key}/replacements", { params: { path }, ...body }),
    );
    let [number, total] = [0, 0];
    for await (const page of pagesOf(items)) {
      const params = { path: { id, number: number++ } };
      const staged = transport.send({ items: page }, (body) =>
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
    async replace(source, items, { dryRun } = {}) {
      // A string is iterable too, and an empty one would empty the source.
      if (
        typeof items !== "object" ||
        !(Symbol.iterator in Object(items) || Symbol.asyncIterator in Object(items))
      ) {
        throw new TypeError("`items` must be an array or an iterable");
      }
      // The caller may reuse its array while this waits its turn.
      const own = Array.isArray(items) ? items.slice() : items;
      return write(source.key, () => replace(source, own, { dryRun }));
    },
    async patch(source, changes, { dryRun } = {}) {
      const params = { path: { key: source.key }, query: { dryRun } };
      const encoded = transport.encode({ ...detailsOf(source), ...changes });
      return write(source.key, async () => {
        const body = await encoded;
        return naming(
          changes.upsert ?? [],
          0,
          transport.data(() => client.PATCH("/v1/sources/{key}", { params, ...body })),
        );
      });
    },
    sources: () => transport.all((cursor) => client.GET("/v1/sources", { params: { query: { cursor } } })),
    async items(key) {
      const path = { key: pathPart("A source's key", key) };
      return transport.all((cursor) =>
        client.GET("/v1/sources/{key}/items", { params: { path, query: { cursor } } }),
      );
    },
  };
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
