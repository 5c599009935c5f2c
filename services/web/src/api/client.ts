// The generated client, as a function that gives the answer or throws.

import createClient from "openapi-fetch";
import { language } from "../language/words";
import { randomId } from "../random";
import { store } from "../store";
import type { components, paths } from "./generated";
import { place, siteUrl } from "./site";

export type Schemas = components["schemas"];

type Method = "get" | "post" | "put" | "patch" | "delete";
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends object ? P : never;
}[keyof paths];
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : never;
export type Answer<M extends Method, P extends Path<M>> = paths[P][M] extends { responses: infer R }
  ? Json<R[keyof R & (200 | 201)]>
  : never;
export type Input<M extends Method, P extends Path<M>> = paths[P][M] extends {
  parameters: infer Given;
  requestBody?: infer Body;
}
  ? Omit<Given, "header" | "cookie"> & {
      body?: Json<Body>;
      file?: Blob;
      signal?: AbortSignal;
      headers?: HeadersInit;
    }
  : never;

export class ApiError extends Error {
  constructor(readonly problem: Pick<Schemas["Problem"], "status" | "code"> & Partial<Schemas["Problem"]>) {
    super(problem.detail ?? problem.code);
  }
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof ApiError && codes.includes(error.problem.code);

export const isSignedOut = store(false);

/** By request. One whose answer was lost keeps its key, so that trying again makes no second copy. */
const idempotencyKeys = new Map<string, string>();

async function send(request: Request): Promise<Response> {
  request.headers.set("Accept-Language", language);
  if (place.workspace && !request.headers.has("Excerpta-Workspace")) {
    request.headers.set("Excerpta-Workspace", place.workspace);
  }
  const isRepeatable =
    request.method === "POST" && /\/v1\/(notes|decks|cards|card-sessions|reviews)\b/.test(request.url);
  const identity = isRepeatable ? request.url + (await request.clone().text()) : "";
  if (isRepeatable) {
    const key = idempotencyKeys.get(identity) ?? randomId();
    idempotencyKeys.set(identity, key);
    request.headers.set("Idempotency-Key", key);
  }
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError({ status: 0, code: "unreachable" });
  });
  if (response.status < 500) idempotencyKeys.delete(identity);
  if (response.ok) return response;

  const isOurs = response.headers.get("Content-Type") === "application/problem+json";
  const code = response.status === 413 ? "body_too_large" : "unreachable";
  const error = new ApiError(isOurs ? await response.json() : { status: response.status, code });
  if (hasCode(error, "token_missing", "token_invalid")) isSignedOut.set(true);
  throw error;
}

export const client = createClient<paths>({ baseUrl: siteUrl(), fetch: send });

export async function call<M extends Method, P extends Path<M>>(
  method: M,
  path: P,
  input?: Input<M, P>,
): Promise<Answer<M, P>> {
  const { body, file, signal, headers, ...params } = (input ?? {}) as Record<string, unknown>;
  const payload = file ? { body: file, bodySerializer: () => file } : { body };
  // The signature above has checked what the client's own types cannot follow through generics.
  const request = client.request as (method: M, path: P, options: object) => Promise<{ data: Answer<M, P> }>;
  return (await request(method, path, { params, signal, headers, ...payload })).data;
}
