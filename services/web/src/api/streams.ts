// Server-sent events, with the workspace's header, which `EventSource` cannot send.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect } from "react";
import { isSignedOut } from "./client";

const RECONNECT_MS = 3000;

export const pause = (milliseconds: number): Promise<void> =>
  new Promise((done) => setTimeout(done, milliseconds));

/** Until the stream ends or the service closes it. */
export async function readEvents<Data>(
  stream: ReadableStream<BufferSource> | null | undefined,
  take: (data: Data) => void,
): Promise<void> {
  const events = stream
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let event = await events?.read(); event?.value; event = await events?.read()) {
    if (event.value.event === "closed") return;
    take(JSON.parse(event.value.data));
  }
}

/** Calls `listen` again whenever it ends. A hidden tab gives its stream up: over HTTP/1.1 a browser has only six connections to a site. */
export function useStream(listen: ((signal: AbortSignal) => Promise<void>) | undefined): void {
  const mustSignIn = isSignedOut.use();
  useEffect(() => {
    if (mustSignIn || !listen) return;
    let stream = new AbortController();
    const restart = async (): Promise<void> => {
      stream.abort();
      stream = new AbortController();
      for (const { signal } = stream; !signal.aborted && !document.hidden; await pause(RECONNECT_MS)) {
        await listen(signal).catch(() => {});
      }
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      stream.abort();
    };
  }, [mustSignIn, listen]);
}
