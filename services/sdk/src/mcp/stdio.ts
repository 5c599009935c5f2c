// An MCP server that is a program on this machine. The official client would add far more to each packed plugin than
// these three requests need, and would not load in a browser.

import type { StdioTransport, Tool, ToolResult } from "./types.js";

const PROTOCOL_VERSION = "2025-11-25";
const START_MS = 60_000;
const GRACE_MS = 2000;
const LONGEST_MESSAGE = 16 << 20;
const MAX_PAGES = 10;
/** What programs need to run at all. No token is among them. */
const INHERITED = [
  "PATH",
  "HOME",
  "LANG",
  "TMPDIR",
  "USER",
  "SYSTEMROOT",
  "TEMP",
  "USERPROFILE",
  "APPDATA",
  "LOCALAPPDATA",
];

interface Listing {
  tools: (Omit<Tool, "execute" | "description"> & { description?: string })[];
  nextCursor?: string;
}

/** It runs until `signal` aborts. `onEnd` is told if it ends before that. */
export async function startProgram(
  { command, args = [], env, cwd }: StdioTransport,
  signal: AbortSignal,
  onEnd: (error: Error) => void,
): Promise<Tool[]> {
  const processes = globalThis.process?.getBuiltinModule?.("node:child_process");
  if (!processes) throw new TypeError("A `stdio` transport needs Node 20.16 or later.");
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  const child = processes.spawn(command, args, {
    cwd,
    env: { ...inherited, ...env },
    stdio: ["pipe", "pipe", "inherit"],
    signal,
  });
  signal.addEventListener("abort", () => {
    child.stdin.end();
    setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
  });
  child.on("error", (cause) => onEnd(new Error(`${command} cannot run: ${cause.message}`)));
  child.on("exit", (status, by) => onEnd(new Error(`${command} has ended (${by ?? status}).`)));
  // Its exit says more than a broken pipe.
  child.stdin.on("error", () => {});

  const send = (message: object): boolean =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const waiting = new Map<number, (answer: { result?: unknown; error?: { message?: string } }) => void>();
  let [lastId, unfinished] = [0, ""];

  function receive(line: string): void {
    const message = parsed(line);
    if (message?.id === undefined) return;
    if (!message.method) waiting.get(message.id)?.(message);
    else if (message.method === "ping") send({ id: message.id, result: {} });
    else send({ id: message.id, error: { code: -32601, message: "Method not found" } });
  }
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    lines.forEach(receive);
    if (unfinished.length > LONGEST_MESSAGE)
      onEnd(new Error(`${command} sent a message of more than 16 MiB.`));
  });

  function request<Result>(method: string, params: object, until: AbortSignal): Promise<Result> {
    const id = ++lastId;
    return new Promise<Result>((resolve, reject) => {
      until.throwIfAborted();
      waiting.set(id, ({ result, error }) =>
        error ? reject(new Error(error.message)) : resolve(result as Result),
      );
      until.addEventListener("abort", () => {
        if (waiting.has(id)) send({ method: "notifications/cancelled", params: { requestId: id } });
        reject(until.reason);
      });
      send({ id, method, params });
    }).finally(() => waiting.delete(id));
  }

  const starting = AbortSignal.any([signal, AbortSignal.timeout(START_MS)]);
  const clientInfo = { name: "excerpta-sdk", version: "1" };
  await request("initialize", { protocolVersion: PROTOCOL_VERSION, capabilities: {}, clientInfo }, starting);
  send({ method: "notifications/initialized" });
  const pages: Listing[] = [];
  do pages.push(await request<Listing>("tools/list", { cursor: pages.at(-1)?.nextCursor }, starting));
  while (pages.at(-1)?.nextCursor && pages.length < MAX_PAGES);

  return pages.flatMap(({ tools }) =>
    tools.map(({ name, description = "", inputSchema }) => ({
      name,
      description,
      inputSchema,
      async execute(args, { signal }) {
        const { content, structuredContent, isError } = await request<
          ToolResult & { structuredContent?: unknown }
        >("tools/call", { name, arguments: args }, signal);
        return { content: content?.length ? content : (JSON.stringify(structuredContent) ?? ""), isError };
      },
    })),
  );
}

/** Programs also print what is no message. */
function parsed(line: string): { id?: number; method?: string; result?: unknown } | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
