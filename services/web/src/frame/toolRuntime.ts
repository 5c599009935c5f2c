// Draws with a custom tool's `ui`.

import { createElement, type ReactNode } from "react";
import * as recharts from "recharts";
import * as z from "zod";
import { drawWith, type Props, requiring } from "./draw";

type Doing = (params: unknown) => ReactNode;
type Result = (result: unknown, params: unknown, context: object) => ReactNode;

interface Tool {
  inputSchema?: z.ZodType;
  args?: z.ZodType;
  ui?: { Doing?: Doing; Result?: Result };
  renderToolDoing?: Doing;
  renderToolResult?: Result;
}

const tools = {
  toolHelper: (tool: Tool): Tool => tool,
  simpleFetch: (): Promise<never> => Promise.reject(new Error("A card has no network.")),
};

function withDefaults(schema: z.ZodType | undefined, params: unknown): unknown {
  try {
    return schema?.parse(params) ?? params;
  } catch {
    // It may have an async check.
    return params;
  }
}

drawWith(async ({ source }) => {
  const exports = {} as { default: Tool };
  const run = new Function(`return async (exports, require) => {${source}\n}`)();
  await run(exports, requiring({ tools, zod: z, recharts }));
  const { inputSchema, args, ui, renderToolDoing, renderToolResult } = exports.default;
  const [doing, result] = [ui?.Doing ?? renderToolDoing, ui?.Result ?? renderToolResult];
  // Two components, because each may have its own hooks.
  const Doing = ({ parsedInput }: Props): ReactNode => doing?.(parsedInput);
  const Result = ({ data, parsedInput, execution, isDark, renderDefault }: Props): ReactNode =>
    result ? result(data, parsedInput, { toolName: execution.toolName, isDark }) : renderDefault();
  return (props) => {
    const parsedInput = withDefaults(inputSchema ?? args, props.parsedInput);
    return createElement(props.data === undefined ? Doing : Result, { ...props, parsedInput });
  };
});
