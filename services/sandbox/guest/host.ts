// The one way out: lines of JSON to and from the service.

type Answer = { Ok?: unknown; Err?: string };

const waiting = new Map<number, (answer: Answer) => void>();
let lastId = 0;

/** The worker's own functions, once the job has come. */
export const worker = {} as { send(line: string): void; decode(base64: string): string };

export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part)) ?? "null";

export function report(message: object): void {
  worker.send(toJson(message));
}

function readable(_: string, part: unknown): unknown {
  if (part instanceof Map || part instanceof Set) return [...part];
  return part instanceof Error || typeof part === "bigint" ? String(part) : part;
}

/** For a person. */
export function show(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error)
      ? JSON.stringify(value, readable)
      : String(value);
  } catch {
    return String(value);
  }
}

export function request(operation: string, input: unknown, then: (answer: Answer) => void): number {
  const id = ++lastId;
  report({ call: { id, operation, input: input ?? null } });
  waiting.set(id, then);
  return id;
}

export function forget(id: number): void {
  waiting.delete(id);
}

export function call<Result>(operation: string, input: unknown): Promise<Result> {
  // Made here, its stack has the tool's line.
  const error = new Error();
  return new Promise((resolve, reject) => {
    request(operation, input, ({ Ok, Err }) =>
      Err === undefined ? resolve(Ok as Result) : reject(Object.assign(error, { message: Err })),
    );
  });
}

export function isWaiting(): boolean {
  return waiting.size > 0;
}

export function settle(line: string): void {
  try {
    const [id, answer] = JSON.parse(line) as [number, Answer];
    const then = waiting.get(id);
    forget(id);
    then?.(answer);
  } catch (error) {
    fail(error);
  }
}

export function fail(error: unknown): void {
  // With no memory for an error, QuickJS throws null.
  const message = error === null ? "InternalError: out of memory" : show(error);
  report({ threw: { message: message.slice(0, 4000), stack: String((error as Error | null)?.stack) } });
}
