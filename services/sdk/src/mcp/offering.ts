// Keeps a group registered and its stream of calls open, and runs the calls.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { ValidationError } from "../errors.js";
import { reasonOf, sleep, type Transport } from "../transport.js";
import type { Schemas } from "../types.js";
import { startProgram } from "./stdio.js";
import type { Tool, ToolGroup, ToolResult } from "./types.js";

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 30_000;
const LONGEST_ERROR = 2000;

type Warn = (message: string) => void;
/** `replaced`: another process offers the group now. `failed`: it never was offered. */
type Ending = "stopped" | "replaced" | "failed";

export function keepOffering(
  transport: Transport,
  group: ToolGroup,
  signal: AbortSignal,
  warn: Warn,
): { ready: Promise<void>; ended: Promise<Ending> } {
  let [onReady, onFailure] = [(): void => {}, (_: unknown): void => {}];
  const ready = new Promise<void>((resolve, reject) => {
    [onReady, onFailure] = [resolve, reject];
  });

  async function offer(): Promise<Ending> {
    let [wasReady, delay] = [false, FIRST_DELAY_MS];
    while (!signal.aborted) {
      const [round, startedAt] = [new AbortController(), Date.now()];
      try {
        const code = await offerOnce(transport, group, round, signal, warn, () => {
          wasReady = true;
          onReady();
        });
        if (code === "replaced") {
          warn(`Another process has taken the tools of ${group.id} over.`);
          return "replaced";
        }
      } catch (error) {
        if (!wasReady && !signal.aborted) {
          onFailure(error);
          return "failed";
        }
        if (!signal.aborted) warn(`The tools of ${group.id} are away for now: ${reasonOf(error)}`);
      } finally {
        round.abort();
      }
      delay = Date.now() - startedAt > delay ? FIRST_DELAY_MS : Math.min(delay * 2, LONGEST_DELAY_MS);
      await sleep(delay, signal).catch(() => {});
    }
    return "stopped";
  }
  return { ready, ended: offer().finally(() => onReady()) };
}

/** Gives the `code` that the service closed the stream with. Aborting `round` ends the program and the calls. */
async function offerOnce(
  transport: Transport,
  group: ToolGroup,
  round: AbortController,
  stop: AbortSignal,
  warn: Warn,
  onReady: () => void,
): Promise<string | undefined> {
  const signal = AbortSignal.any([round.signal, stop]);
  const tools =
    group.transport?.type === "stdio"
      ? await startProgram(group.transport, signal, (error) => round.abort(error))
      : (group.tools ?? []);
  await register(transport, group, tools, warn);

  const params = { path: { key: group.id } };
  const stream = await transport.data(() =>
    transport.client.GET("/v1/mcp/groups/{key}/calls", { params, parseAs: "stream" }),
  );
  const events = stream
    ?.pipeThrough(new TextDecoderStream(), { signal })
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const running = new Map<string, AbortController>();
  for (let next = await events?.read(); next?.value; next = await events?.read()) {
    const { event, data } = next.value;
    const { id, name, arguments: args, code } = JSON.parse(data);
    if (event === "closed") return code;
    if (event === "ready") onReady();
    if (event === "cancel") running.get(id)?.abort();
    if (event === "call") {
      const call = new AbortController();
      const callSignal = AbortSignal.any([signal, call.signal]);
      running.set(id, call);
      run(
        tools.find((tool) => tool.name === name),
        args,
        callSignal,
      )
        .finally(() => running.delete(id))
        .then((result) => callSignal.aborted || answer(transport, id, result))
        .catch((error) => warn(`The result of ${name} was not taken: ${reasonOf(error)}`));
    }
  }
}

async function register(transport: Transport, group: ToolGroup, tools: Tool[], warn: Warn): Promise<void> {
  const { id: key, name, description, transport: outside } = group;
  const registration = {
    name,
    description,
    ...(outside && outside.type !== "stdio"
      ? { server: { url: outside.url, headers: outside.headers } }
      : {
          tools: tools.map(({ name, description, inputSchema }) => ({
            name,
            description,
            inputSchema: { ...inputSchema },
          })),
        }),
  };
  try {
    await transport.send(registration, (body) =>
      transport.client.PUT("/v1/mcp/groups/{key}", { params: { path: { key } }, ...body }),
    );
  } catch (error) {
    // A program's tools are not the author's to mend, so one bad tool does not cost the others.
    const rules = error instanceof ValidationError && outside?.type === "stdio" ? error.errors : [];
    const good = tools.filter(
      (_, index) => !rules.some(({ pointer }) => pointer.startsWith(`/tools/${index}/`)),
    );
    if (good.length === tools.length) throw error;
    warn(`Some tools of ${key} are left out: ${reasonOf(error)}`);
    await register(transport, group, good, warn);
  }
}

async function run(
  tool: Tool | undefined,
  args: unknown,
  signal: AbortSignal,
): Promise<Schemas["ToolResult"]> {
  try {
    const result: Partial<ToolResult> | undefined = await tool?.execute(args, { signal });
    const { content, isError, render } = result ?? {};
    const text = Array.isArray(content)
      ? content.map((block) => block.text ?? `[${block.type} left out]`).join("\n")
      : content;
    if (typeof text !== "string") throw new TypeError("It gave no `content`.");
    // What JSON cannot hold throws here, where it is the tool's failure.
    return JSON.parse(JSON.stringify({ content: text, isError, render }));
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { content: `The tool failed: ${message.slice(0, LONGEST_ERROR)}`, isError: true };
  }
}

function answer(transport: Transport, id: string, result: Schemas["ToolResult"]): Promise<unknown> {
  return transport.send(result, (body) =>
    transport.client.PUT("/v1/mcp/calls/{id}", { params: { path: { id } }, ...body }),
  );
}
