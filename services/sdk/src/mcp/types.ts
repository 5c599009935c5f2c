export interface ToolResult {
  /** Complete in itself: it is all that the model sees. At most 100 KiB. */
  content: string | { type: string; text?: string }[];
  isError?: boolean;
  /** For the result's card. `data` is any JSON, at most 256 KiB. */
  render?: { version: number; data: unknown };
}

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema whose `type` is `object`. The service checks the arguments by it. */
  inputSchema: object;
  /** `signal` aborts after 60 s, and when the user cancels, switches the tool off or disables the plugin. */
  // biome-ignore lint/suspicious/noExplicitAny: the schema says what they are, and the author may say it again here
  execute(args: any, options: { signal: AbortSignal }): ToolResult | Promise<ToolResult>;
}

/** The service connects to it. */
export interface HttpTransport {
  type: "streamable-http";
  url: string;
  headers?: Record<string, string>;
}

/** It is started on this machine, with no shell. Of the environment it gets `env`, and little else. */
export interface StdioTransport {
  type: "stdio";
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

export type ToolGroup = { id: string; name: string; description?: string } & (
  | { tools: Tool[]; transport?: never }
  | { transport: HttpTransport | StdioTransport; tools?: never }
);

export interface Disposable {
  dispose(): Promise<void>;
}

/** It can be disposed of at once. Await it to know that the service has it. */
export type Registration = Disposable & Promise<Disposable>;

/** What a plugin's renderer is given. */
export interface ToolRendererProps<Data = unknown, Input = Record<string, unknown>> {
  execution: { toolName: string; content: string };
  /** Both are absent if the result had no `render`. */
  data?: Data;
  dataVersion?: number;
  parsedInput: Input;
  isDark: boolean;
  /** An element that shows the generic card. */
  renderDefault(): { type: string; props: object; key: null };
}
