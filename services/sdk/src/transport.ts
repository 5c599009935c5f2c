import createClient, { type Client } from "openapi-fetch";
import { type Address, checkedUrl, isLoopback } from "./address.js";
import { type ExcerptaError, errorOf, NetworkError } from "./errors.js";
import type { paths } from "./generated/api.js";

const FIRST_DELAY_MS = 250;
/** A longer `Retry-After`, such as a daily quota's, is an error at once. */
const LONGEST_DELAY_MS = 60_000;
const COMPRESSED_FROM_BYTES = 8192;

export interface TransportOptions extends Address {
  /** Of each call, after the first try. The default is 6, which waits about 12 s in all. */
  retries?: number;
  /** Gzip large bodies. The default is to do so unless the service is on this machine, where it only costs time. */
  compress?: boolean;
  /** Of the labels and messages of actions, such as `zh`. */
  language?: string;
  fetch?: typeof fetch;
}

interface Answer<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** The options that make the generated client send a body that is encoded already. */
export type Encoded<Body> = {
  body: Body;
  bodySerializer: () => BodyInit;
  headers: Record<string, string>;
};

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, ms);
    signal?.addEventListener("abort", stop, { once: true });
  });
}

/** The generated client, with retries, compression and paging. */
export class Transport {
  readonly client: Client<paths>;
  readonly #retries: number;
  readonly #compress: boolean;

  constructor(
    options: TransportOptions & { token?: string },
    readonly lifetime: AbortController = new AbortController(),
  ) {
    const baseUrl = checkedUrl(options);
    const send = options.fetch ?? ((request, init) => fetch(request, init));
    this.#retries = options.retries ?? 6;
    this.#compress = options.compress ?? !isLoopback(baseUrl);
    this.client = createClient<paths>({
      baseUrl,
      headers: {
        Authorization: options.token && `Bearer ${options.token}`,
        "Accept-Language": options.language,
      },
      // With a signal for each request, the one that lasts gathers no listeners.
      fetch: (request) => send(request, { signal: AbortSignal.any([lifetime.signal]), redirect: "manual" }),
    });
  }

  /** Makes a call that is safe to repeat, until it is answered or the retries are spent. */
  async answer<Data>(call: () => Promise<Answer<Data>>): Promise<{ data: Data; response: Response }> {
    const { signal } = this.lifetime;
    for (let tries = 0; ; tries++) {
      let error: ExcerptaError;
      let delay: number | undefined = FIRST_DELAY_MS * 2 ** tries * (0.5 + Math.random() / 2);
      try {
        const { data, error: body, response } = await call();
        if (response.ok) return { data: data as Data, response };
        error = errorOf(response, body);
        delay = isPassing(error) ? Math.max(delay, retryAfter(response)) : undefined;
      } catch (cause) {
        signal.throwIfAborted();
        error = new NetworkError(
          { code: "network", detail: `The service did not answer: ${reasonOf(cause)}` },
          { cause },
        );
      }
      if (error.status === 401 || error.code === "plugin_disabled") this.lifetime.abort(error);
      if (delay === undefined || delay > LONGEST_DELAY_MS || tries >= this.#retries) throw error;
      await sleep(delay, signal);
    }
  }

  async data<Data>(call: () => Promise<Answer<Data>>): Promise<Data> {
    return (await this.answer(call)).data;
  }

  /** Every page of a list. */
  async all<Item>(
    page: (cursor: string | undefined) => Promise<Answer<{ items: Item[]; nextCursor: string | null }>>,
  ): Promise<Item[]> {
    const pages: Item[][] = [];
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await this.data(() => page(cursor));
      pages.push(items);
      cursor = nextCursor ?? undefined;
    } while (cursor);
    return pages.flat();
  }

  /** Encodes a body once for all tries, under one idempotency key. `size` is before compression. */
  async encode<Body>(body: Body): Promise<Encoded<Body> & { size: number }> {
    const headers: Record<string, string> = { "Idempotency-Key": randomKey() };
    let bytes = new TextEncoder().encode(JSON.stringify(body));
    const size = bytes.length;
    if (this.#compress && size >= COMPRESSED_FROM_BYTES) {
      bytes = await gzip(bytes);
      headers["Content-Encoding"] = "gzip";
    }
    return { body, bodySerializer: () => bytes, headers, size };
  }

  async send<Body, Data>(body: Body, call: (encoded: Encoded<Body>) => Promise<Answer<Data>>): Promise<Data> {
    const encoded = await this.encode(body);
    return this.data(() => call(encoded));
  }
}

/** Only Node lets the level be chosen. Its lowest takes a third of the time, for 5% more bytes. */
async function gzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  if (zlib) return new Uint8Array(zlib.gzipSync(bytes, { level: 1 }));
  const gzipped = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(gzipped).arrayBuffer());
}

/** A 502 of the service's own is the user's model failing, which a retry would pay for again. */
function isPassing({ status = 0, code }: ExcerptaError): boolean {
  return [408, 429, 503].includes(status)
    ? code !== "quota_exhausted"
    : status >= 500 && code === "unexpected_answer";
}

function retryAfter(response: Response): number {
  const header = response.headers.get("Retry-After") ?? "0";
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

/** `crypto.randomUUID` is missing on pages that are not served over HTTPS. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Node's `fetch` says only "fetch failed", and keeps the reason in `cause`. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause ? reasonOf(error.cause) : "") || error.message;
}
