// Runs inside the sandboxed frame, and draws with a plugin's module.

import * as React from "react";
import * as jsxRuntime from "react/jsx-runtime";
import { createRoot } from "react-dom/client";
import type { Drawing, Report } from "./messages";

/** The frame's page passes it in. */
declare const port: MessagePort;

type Renderer = React.ComponentType<Drawing["props"] & { renderDefault(): React.ReactNode }>;

const LIBRARIES: Record<string, unknown> = { react: React, "react/jsx-runtime": jsxRuntime };
const report = (message: Report): void => port.postMessage(message);
const fail = (): void => report({ hasFailed: true });

/** The export that is named after the tool, or else the default one. */
function load(source: string, toolName: string): Renderer {
  const module = { exports: {} as Record<string, Renderer> };
  const require = (name: string): unknown => {
    if (!Object.hasOwn(LIBRARIES, name)) throw new Error(`A renderer cannot import ${name}.`);
    return LIBRARIES[name];
  };
  new Function("module", "exports", "require", source)(module, module.exports, require);
  return module.exports[Object.hasOwn(module.exports, toolName) ? toolName : "default"] as Renderer;
}

function Default(): null {
  React.useEffect(() => {
    report({ showsDefault: true });
    return () => report({ showsDefault: false });
  }, []);
  return null;
}

const root = createRoot(document.body, { onUncaughtError: fail });
let Renderer: Renderer | undefined;

port.onmessage = ({ data: { source, props } }: MessageEvent<Drawing>) => {
  document.documentElement.style.colorScheme = props.isDark ? "dark" : "light";
  try {
    Renderer ??= load(source, props.execution.toolName);
    root.render(<Renderer {...props} renderDefault={() => <Default />} />);
  } catch {
    fail();
  }
};
new ResizeObserver(() => report({ height: document.body.offsetHeight })).observe(document.body);
