// Keeps the cache current from the change stream.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect } from "react";
import { call, client, hasCode, isSignedOut, type Schemas } from "./client";
import { refresh } from "./queries";

const STUDY = /^\/v1\/(cards|decks|reviews|materials|card-sessions)/;
const AFFECTED: Record<Schemas["Changed"]["type"], RegExp> = {
  excerpt: /^\/v1\/(excerpts|library|syncs|materials)/,
  note: /^\/v1\/(notes|materials)/,
  deck: STUDY,
  card: STUDY,
};
const PAUSE_MS = 400;
const RECONNECT_MS = 3000;

const pause = (milliseconds: number): Promise<void> => new Promise((done) => setTimeout(done, milliseconds));

let cursor: string | undefined;
const outdated = new Set<RegExp>();
let isRefreshing = false;

/** Call it before anything is read, so that no change falls between a read and the stream. */
export async function markStart(): Promise<void> {
  cursor = (await call("get", "/v1/changes", { query: { cursor: "now" } }).catch(() => undefined))
    ?.nextCursor;
}

/** One refresh at a time, however fast a plugin writes. */
async function refreshOutdated(): Promise<void> {
  if (isRefreshing) return;
  isRefreshing = true;
  while (outdated.size > 0) {
    const paths = [...outdated];
    outdated.clear();
    await Promise.all(paths.map(refresh));
    await pause(PAUSE_MS);
  }
  isRefreshing = false;
}

async function listen(signal: AbortSignal): Promise<void> {
  const params = { query: { cursor: cursor ?? "now" } };
  const { data } = await client.GET("/v1/changes/stream", { params, parseAs: "stream", signal });
  const events = data
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let event = await events?.read(); event?.value; event = await events?.read()) {
    if (event.value.event === "closed") return;
    const page: Schemas["ChangePage"] = JSON.parse(event.value.data);
    if (!cursor) outdated.add(/./);
    for (const { type } of page.items) outdated.add(AFFECTED[type]);
    cursor = page.nextCursor;
    refreshOutdated();
  }
}

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await listen(signal).catch((error: unknown) => {
      if (hasCode(error, "cursor_expired")) cursor = undefined;
      if (hasCode(error, "not_found")) refresh(/^\/v1\/me$/);
    });
    await pause(RECONNECT_MS);
  }
}

/** A hidden tab gives its stream up: over HTTP/1.1 a browser has only six connections to a site. */
export function useLiveUpdates(): void {
  const mustSignIn = isSignedOut.use();
  useEffect(() => {
    if (mustSignIn) return;
    let stream = new AbortController();
    const restart = (): void => {
      stream.abort();
      stream = new AbortController();
      if (!document.hidden) follow(stream.signal);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      stream.abort();
    };
  }, [mustSignIn]);
}
