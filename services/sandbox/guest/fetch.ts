import { call, worker } from "./host";

interface Reply {
  status: number;
  statusText: string;
  headers: [string, string][];
  base64: string;
}

const REDIRECTS = 5;

function send(request: object, signal?: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    signal?.addEventListener("abort", () => reject(signal.reason));
    call<Reply>("fetch", request).then(resolve, reject);
  });
}

function responseOf(reply: Reply, whence: object): Response {
  const text = async (): Promise<string> => worker.decode(reply.base64);
  return Object.assign(new Response("", reply), whence, {
    text,
    json: async () => JSON.parse(await text()),
    arrayBuffer: async () => Uint8Array.fromBase64(reply.base64).buffer,
    clone: () => responseOf(reply, whence),
  });
}

/** The service follows no redirect, so that it checks each address. */
export async function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  let { url, method, headers } = request;
  const isBinary = init?.body instanceof ArrayBuffer || ArrayBuffer.isView(init?.body);
  let body = isBinary
    ? { base64: new Uint8Array(await request.arrayBuffer()).toBase64() }
    : { text: await request.text() };
  for (let redirects = 0; redirects <= REDIRECTS; redirects++) {
    const reply = await send({ url, method, headers: [...headers], body }, request.signal);
    const location = reply.headers.find(([name]) => name === "location")?.[1];
    if (!location || ![301, 302, 303, 307, 308].includes(reply.status) || init?.redirect === "manual") {
      return responseOf(reply, { url, redirected: redirects > 0 });
    }
    if (init?.redirect === "error") throw new TypeError("The server redirected.");
    const next = new URL(location, url);
    // Any header may hold a key.
    if (next.origin !== new URL(url).origin) headers = new Headers();
    if (reply.status < 307 && method !== "HEAD") [method, body] = ["GET", { text: "" }];
    url = next.href;
  }
  throw new TypeError(`The server redirected over ${REDIRECTS} times.`);
}
