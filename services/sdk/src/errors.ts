import type { Schemas } from "./types.js";

type Problem = Pick<Schemas["Problem"], "code" | "detail"> & Partial<Schemas["Problem"]>;

/** The service refused a call, or could not be reached. Match on `code`. */
export class ExcerptaError extends Error {
  override name = "ExcerptaError";
  readonly code: string;
  /** Absent if no answer came. */
  readonly status: number | undefined;
  /** For the service's operator. */
  readonly requestId: string | undefined;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(problem.detail, options);
    this.code = problem.code;
    this.status = problem.status;
    this.requestId = problem.requestId;
  }
}

/** No answer came, even after retries. A write may or may not have happened, and is safe to send again. */
export class NetworkError extends ExcerptaError {
  override name = "NetworkError";
}

/** The token is dead, the plugin is disabled or lacks a permission, or the user refused it. */
export class AuthorizationError extends ExcerptaError {
  override name = "AuthorizationError";
}

export interface BrokenRule {
  /** The JSON Pointer of the field. */
  pointer: string;
  /** Completes a sentence about the field, such as "must not be blank". */
  detail: string;
  /** Where the field is an item's: its place among all that were given, its id and the field's name. */
  index?: number;
  externalId?: string;
  field?: string;
}

/** The call broke rules, and wrote nothing. */
export class ValidationError extends ExcerptaError {
  override name = "ValidationError";

  constructor(
    readonly problem: Problem,
    readonly errors: BrokenRule[] = problem.errors ?? [],
  ) {
    const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
    super({ ...problem, detail: errors[0] ? describe(errors[0]) + more : problem.detail });
  }

  /** Says which of `items` each rule is about. `offset` is how many were sent in earlier pages. */
  naming(items: readonly unknown[], offset: number): ValidationError {
    const name = (rule: BrokenRule): BrokenRule => {
      const [, list, place, field] = /^\/(items|upsert)\/(\d+)(?:\/(.+))?$/.exec(rule.pointer) ?? [];
      if (!list) return rule;
      const index = offset + Number(place);
      const id = (items[Number(place)] as { externalId?: unknown } | null)?.externalId;
      const pointer = ["", list, index, ...(field ? [field] : [])].join("/");
      return { ...rule, pointer, index, field, externalId: typeof id === "string" ? id : undefined };
    };
    return new ValidationError(this.problem, this.errors.map(name));
  }
}

function describe({ pointer, detail, index, externalId, field }: BrokenRule): string {
  if (index === undefined) return `${pointer || "The body"} ${detail}`;
  const item = `Item ${index}${externalId ? ` (${JSON.stringify(externalId.slice(0, 80))})` : ""}`;
  return field ? `${item}: ${field} ${detail}` : `${item} ${detail}`;
}

export function errorOf(response: Response, body: unknown): ExcerptaError {
  const { status } = response;
  if (typeof body !== "object" || body === null || !("code" in body)) {
    const detail = `${new URL(response.url).origin} answered ${status}, and not as Excerpta does.`;
    return new ExcerptaError({ code: "unexpected_answer", status, detail });
  }
  const problem = body as Schemas["Problem"];
  if (problem.code === "provider_not_registered")
    problem.detail = "Call `excerpts.register` before the first write.";
  if (status === 422) return new ValidationError(problem);
  return status === 401 || status === 403 ? new AuthorizationError(problem) : new ExcerptaError(problem);
}
