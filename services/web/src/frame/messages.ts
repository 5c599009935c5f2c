// What the page and the sandboxed frame tell each other.

export interface Drawing {
  /** A plugin's module in CommonJS, or a custom tool's code. */
  source: string;
  props: {
    execution: { toolName: string; content: string };
    data?: unknown;
    dataVersion?: number;
    parsedInput: unknown;
    isDark: boolean;
  };
}

/** The frame's code may say anything, so the page checks each. */
export type Report = { height?: unknown; showsDefault?: unknown; hasFailed?: unknown };
