// The one way out: lines of JSON to and from the service.

type Answer = { Ok?: unknown; Err?: string };

const waiting = new Map<number, (answer: Answer) => void>();
let [write, lastId] = [(_line: string): void => {}, 0];

export function connect(send: (line: string) => void): void {
  write = send;
}

export function report(message: object): void {
  write(JSON.stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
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
  const message = error === null ? "InternalError: out of memory" : String(error);
  report({ threw: { message: message.slice(0, 4000), stack: String((error as Error | null)?.stack) } });
}
