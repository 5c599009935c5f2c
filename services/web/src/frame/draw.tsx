// Runs inside the sandboxed frame, and draws with code that is not ours.

import * as React from "react";
import * as jsxRuntime from "react/jsx-runtime";
import { createRoot } from "react-dom/client";
import type { Drawing, Report } from "./messages";

/** The frame's page passes it in. */
declare const port: MessagePort;

export type Props = Drawing["props"] & { renderDefault(): React.ReactNode };
export type Renderer = React.ComponentType<Props>;

const report = (message: Report): void => port.postMessage(message);

function fail(error: unknown): void {
  // For its author.
  console.warn("The card failed.", error);
  report({ hasFailed: String(error) });
}

/** A `require` of React, and of these. */
export function requiring(others: Record<string, unknown> = {}): (name: string) => unknown {
  const libraries: Record<string, unknown> = { react: React, "react/jsx-runtime": jsxRuntime, ...others };
  return (name) => {
    if (!Object.hasOwn(libraries, name)) throw new Error(`A card cannot import ${name}.`);
    return libraries[name];
  };
}

function Default(): null {
  React.useEffect(() => {
    report({ showsDefault: true });
    return () => report({ showsDefault: false });
  }, []);
  return null;
}

export function drawWith(load: (first: Drawing) => Promise<Renderer>): void {
  const root = createRoot(document.body, { onUncaughtError: fail });
  let loaded: Promise<Renderer> | undefined;
  port.onmessage = ({ data: drawing }: MessageEvent<Drawing>) => {
    document.documentElement.style.colorScheme = drawing.props.isDark ? "dark" : "light";
    loaded ??= load(drawing);
    loaded.then(
      (Renderer) => root.render(<Renderer {...drawing.props} renderDefault={() => <Default />} />),
      fail,
    );
  };
  new ResizeObserver(() => report({ height: document.body.offsetHeight })).observe(document.body);
}
