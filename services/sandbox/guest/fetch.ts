import { call } from "./host";

interface Reply {
  status: number;
  statusText: string;
  headers: [string, string][];
  /** One of the two: `base64` if the body is not UTF-8. */
  text?: string;
  base64?: string;
}

const REDIRECTS = 5;

function send(request: object, signal?: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    signal?.addEventListener("abort", () => reject(signal.reason));
    call<Reply>("fetch", request).then(resolve, reject);
  });
}

/** The service follows no redirect, so that it checks each address. */
export async function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  let { url, method, headers } = request;
  let body = await request.text();
  for (let redirects = 0; redirects <= REDIRECTS; redirects++) {
    const reply = await send({ url, method, headers: [...headers], body }, request.signal);
    const location = reply.headers.find(([name]) => name === "location")?.[1];
    if (!location || ![301, 302, 303, 307, 308].includes(reply.status) || init?.redirect === "manual") {
      const content = reply.text ?? Uint8Array.from(atob(reply.base64 ?? ""), (it) => it.charCodeAt(0));
      const response = new Response(content, reply);
      if (reply.text !== undefined)
        response.arrayBuffer = async () => new TextEncoder().encode(reply.text).buffer as ArrayBuffer;
      return Object.assign(response, { url, redirected: redirects > 0 });
    }
    const next = new URL(location, url);
    // Any header may hold a key.
    if (next.origin !== new URL(url).origin) headers = new Headers();
    if (reply.status < 307 && method !== "HEAD") [method, body] = ["GET", ""];
    url = next.href;
  }
  throw new TypeError(`The server redirected over ${REDIRECTS} times.`);
}
