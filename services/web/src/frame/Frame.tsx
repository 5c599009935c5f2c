import "./frame.css";
import { type ReactNode, use, useEffect, useState } from "react";
import { siteUrl } from "../api/site";
import type { Drawing, Report } from "./messages";

const RUNTIMES = {
  plugin: () => import("virtual:frame/pluginRuntime"),
  tool: () => import("virtual:frame/toolRuntime"),
};
const loading: Record<string, Promise<{ default: string }>> = {};

const TALLEST = 900;
const PATIENCE_MS = 5000;

interface Props {
  kind: keyof typeof RUNTIMES;
  title: string;
  drawing: Drawing;
  /** Shown if the module fails or asks for it. */
  fallback: ReactNode;
  /** In its place after a failure, for an author. */
  explain?(cause: string): ReactNode;
}

/** Draws with code that is not ours. It has no cookie, no network and no way into the page. It suspends. */
export function Frame({ kind, title, drawing, fallback, explain }: Props): ReactNode {
  loading[kind] ??= RUNTIMES[kind]();
  const runtime = use(loading[kind]).default;
  const [port, setPort] = useState<MessagePort>();
  const [{ height, showsDefault, hasFailed }, setReport] = useState<Report>({});
  useEffect(() => port?.postMessage(drawing), [port, drawing]);
  useEffect(() => () => port?.close(), [port]);
  useEffect(() => {
    if (!port || height !== undefined) return;
    const timer = setTimeout(() => setReport({ hasFailed: true }), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [port, height]);

  function connect(frame: HTMLIFrameElement): void {
    // A second load means that it has gone to another page.
    if (port) return void setReport({ hasFailed: true });
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<Report | null>) =>
      setReport((last) => ({
        height: data?.height ?? last.height,
        showsDefault: data?.showsDefault ?? last.showsDefault,
        hasFailed: last.hasFailed || data?.hasFailed,
      }));
    frame.contentWindow?.postMessage(runtime, "*", [port2]);
    setPort(port1);
  }

  if (hasFailed) return explain?.(typeof hasFailed === "string" ? hasFailed : "") ?? fallback;
  return (
    <>
      <iframe
        className="sandbox"
        title={title}
        src={siteUrl("frame")}
        sandbox="allow-scripts"
        loading="lazy"
        height={typeof height === "number" ? Math.min(Math.max(height, 1), TALLEST) : 1}
        onLoad={({ currentTarget }) => connect(currentTarget)}
      />
      {showsDefault === true && fallback}
    </>
  );
}
