import { pathPart } from "./address.js";
import { ExcerptaError } from "./errors.js";
import { Lines } from "./lines.js";
import type { Transport } from "./transport.js";

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

/** `T`, if JSON can hold it. `JsonValue` alone would refuse every interface. */
type Json<T> = T extends JsonValue | undefined
  ? T
  : T extends CallableFunction
    ? never
    : { [Key in keyof T]: Json<T[Key]> };

export interface PluginStorage {
  /** `undefined` if the key has no value. */
  get<T = JsonValue>(key: string): Promise<T | undefined>;
  /** The same, with the `etag` that `set` can compare. */
  entry<T = JsonValue>(key: string): Promise<{ value: T | undefined; etag: string }>;
  /** With `ifMatch`, it throws `precondition_failed` if the key has changed since that `entry`. */
  set<T>(key: string, value: T & Json<T>, options?: { ifMatch?: string }): Promise<void>;
  delete(key: string): Promise<void>;
  keys(prefix?: string): Promise<string[]>;
}

/** The service's ETag for what does not exist. */
const ABSENT = '"none"';

export function storage(transport: Transport): PluginStorage {
  const { client } = transport;
  const lines = new Lines();
  const paramsOf = (key: string): { path: { key: string } } => ({
    path: { key: pathPart("A storage key", key) },
  });

  async function entry<T>(key: string): Promise<{ value: T | undefined; etag: string }> {
    const params = paramsOf(key);
    try {
      const { data, response } = await transport.answer(() => client.GET("/v1/storage/{key}", { params }));
      return { value: data as T, etag: response.headers.get("ETag") ?? "" };
    } catch (error) {
      if (error instanceof ExcerptaError && error.code === "not_found")
        return { value: undefined, etag: ABSENT };
      throw error;
    }
  }

  return {
    entry,
    get: async <T>(key: string) => (await entry<T>(key)).value,
    async set(key, value, { ifMatch } = {}) {
      if (value === undefined) throw new TypeError("`undefined` is not JSON. Use `delete`.");
      const params = { ...paramsOf(key), header: { "If-Match": ifMatch } };
      await lines.run(key, transport.encode(value), (body) =>
        transport.data(() => client.PUT("/v1/storage/{key}", { params, ...body })),
      );
    },
    async delete(key) {
      const params = paramsOf(key);
      await lines.run(key, Promise.resolve(), () =>
        transport.data(() => client.DELETE("/v1/storage/{key}", { params })),
      );
    },
    async keys(prefix) {
      const stored = await transport.all((cursor) =>
        client.GET("/v1/storage", { params: { query: { prefix, cursor } } }),
      );
      return stored.map(({ key }) => key);
    },
  };
}
