// Runs in QuickJS: loads a tool, and describes or executes it.

import "./globals";
import * as z from "zod";
import { context } from "./context";
import { fetch } from "./fetch";
import { fail, report, toJson, worker } from "./host";

export { isWaiting, settle } from "./host";

interface Tool {
  name?: unknown;
  description?: unknown;
  permissions?: unknown;
  inputSchema?: z.ZodType;
  args?: z.ZodType;
  execute(params: unknown, context: object): unknown;
  ui?: unknown;
  renderToolDoing?: unknown;
  renderToolResult?: unknown;
}
type Module = (exports: { default?: Tool }, require: (name: string) => unknown) => Promise<void>;

const LIBRARIES: Record<string, () => unknown> = {
  tools: () => ({ toolHelper: (tool: Tool) => tool, simpleFetch: fetch }),
  zod: () => z,
  react: () => require("react"),
  "react/jsx-runtime": () => require("react/jsx-runtime"),
  // Nothing is drawn here.
  recharts: () => new Proxy({}, { get: () => () => null }),
};

function library(name: string): unknown {
  if (!Object.hasOwn(LIBRARIES, name))
    throw new Error(`Cannot require \`${name}\`. Package the tool to use others.`);
  return LIBRARIES[name]?.();
}

async function run(evaluate: () => Module, json?: string): Promise<unknown> {
  const exports: { default?: Tool } = {};
  await evaluate()(exports, library);
  const tool = exports.default;
  if (typeof tool?.execute !== "function")
    throw "The default export must be `toolHelper({name, description, inputSchema, execute})`.";
  if ("parameters" in tool || "schema" in tool) throw "The schema of its arguments goes in `inputSchema`.";
  const schema = tool.inputSchema ?? tool.args ?? z.object({});
  if (!(schema instanceof z.ZodType)) throw "`inputSchema` must be a Zod schema, such as `z.object({})`.";
  if (json === undefined) {
    const inputSchema = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    return {
      name: tool.name,
      description: tool.description,
      permissions: tool.permissions ?? [],
      inputSchema,
      fields: Object.keys(inputSchema.properties ?? {}),
      draws: Boolean(tool.ui ?? tool.renderToolDoing ?? tool.renderToolResult),
    };
  }
  const params = await schema.safeParseAsync(JSON.parse(json));
  if (!params.success) throw `The arguments do not fit the schema:\n${z.prettifyError(params.error)}`;
  return tool.execute(params.data, context);
}

/** Without arguments it describes the tool. */
export function start(
  send: typeof worker.send,
  decode: typeof worker.decode,
  evaluate: () => Module,
  json?: string,
): Promise<void> {
  Object.assign(worker, { send, decode });
  return run(evaluate, json)
    .then((result) => report({ returned: toJson(result) }))
    .catch(fail);
}

// Zod does much on first use. A spare worker does that before its job comes.
z.object({ text: z.string().min(1), count: z.number().default(1) }).safeParseAsync({ text: "a" });
