// What QuickJS lacks of a browser's globals. Those from packages are loaded when they are first used.

import { fetch } from "./fetch";
import { forget, report, request, show } from "./host";

const LOG_LINES = 200;
const LOG_LINE_LENGTH = 2000;
let logged = 0;

function logger(level: string): (...values: unknown[]) => void {
  return (...values) => {
    if (++logged === LOG_LINES + 1) report({ log: { level: "warn", message: "Later lines are left out." } });
    if (logged > LOG_LINES) return;
    report({ log: { level, message: values.map(show).join(" ").slice(0, LOG_LINE_LENGTH) } });
  };
}

function setTimeout(run: (...values: unknown[]) => void, ms?: number, ...values: unknown[]): number {
  return request("sleep", Math.max(Number(ms) | 0, 0), () => run(...values));
}

Object.assign(globalThis, {
  self: globalThis,
  console: Object.fromEntries(
    ["log", "debug", "info", "warn", "error", "table", "dir", "trace"].map((it) => [it, logger(it)]),
  ),
  fetch,
  setTimeout,
  clearTimeout: forget,
});

/** Globals that come from one package. It looks for the real ones first, and must find none. */
function whenUsed(names: string[], load: () => Record<string, unknown>): void {
  const set = (name: string, value: unknown): unknown =>
    Object.defineProperty(globalThis, name, { value, writable: true });
  for (const name of names) {
    const get = (): unknown => {
      for (const each of names) set(each, undefined);
      const loaded = load();
      for (const each of names) set(each, loaded[each]);
      return loaded[name];
    };
    Object.defineProperty(globalThis, name, { get, set: (value) => set(name, value), configurable: true });
  }
}

whenUsed(["URL", "URLSearchParams", "structuredClone"], () => ({
  URL: require("core-js-pure/stable/url"),
  URLSearchParams: require("core-js-pure/stable/url-search-params"),
  structuredClone: require("core-js-pure/stable/structured-clone"),
}));
whenUsed(["Headers", "Request", "Response"], () => require("whatwg-fetch"));
whenUsed(["AbortController", "AbortSignal"], () =>
  require("abortcontroller-polyfill/dist/abortcontroller.js"),
);
whenUsed(["TextEncoder", "TextDecoder"], () => require("text-encoding-utf-8"));
