// The generated client, as a function that gives the answer or throws.

import createClient from "openapi-fetch";
import type { components, paths } from "../../generated/api";
import { language } from "../language/words";
import { randomId } from "../random";
import { store } from "../store";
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
      headers?: Record<string, string>;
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

/** By request. A key stays until its answer has been read, so that trying again makes no second copy. */
const idempotencyKeys = new Map<string, string>();
const TAKES_A_KEY = /^post \/v1\/(notes|decks|cards|card-sessions|reviews)/;

export async function send(request: Request): Promise<Response> {
  request.headers.set("Accept-Language", language);
  if (place.workspace && !request.headers.has("Excerpta-Workspace")) {
    request.headers.set("Excerpta-Workspace", place.workspace);
  }
  const response = await fetch(request);
  if (response.ok) return response;
  throw await errorOf(response);
}

export async function errorOf(response: Response): Promise<ApiError> {
  const isOurs = response.headers.get("Content-Type") === "application/problem+json";
  const code = response.status === 413 ? "body_too_large" : "unreachable";
  const error = new ApiError(isOurs ? await response.json() : { status: response.status, code });
  if (hasCode(error, "token_missing", "token_invalid")) isSignedOut.set(true);
  return error;
}

export const client = createClient<paths>({ baseUrl: siteUrl(), fetch: send });

export async function call<M extends Method, P extends Path<M>>(
  method: M,
  path: P,
  input?: Input<M, P>,
): Promise<Answer<M, P>> {
  const { body, file, headers, ...params } = (input ?? {}) as Record<string, unknown>;
  const payload = file ? { body: file, bodySerializer: () => file } : { body };
  // The signature above has checked what the client's own types cannot follow through generics.
  const request = client.request as (method: M, path: P, options: object) => Promise<{ data: Answer<M, P> }>;
  const identity = TAKES_A_KEY.test(`${method} ${path}`) ? JSON.stringify([path, params, body]) : undefined;
  if (identity && !idempotencyKeys.has(identity)) idempotencyKeys.set(identity, randomId());
  const keyed = { ...(headers as object), "Idempotency-Key": identity && idempotencyKeys.get(identity) };
  const { data } = await request(method, path, { params, headers: keyed, ...payload }).catch(
    (error: unknown) => {
      // It may also be cut off while its body is read.
      throw error instanceof ApiError ? error : new ApiError({ status: 0, code: "unreachable" });
    },
  );
  if (identity) idempotencyKeys.delete(identity);
  return data;
}
