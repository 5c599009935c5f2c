// Keeps the cache current from the change stream.

import { call, client, hasCode, type Schemas } from "./client";
import { refresh } from "./queries";
import { pause, readEvents, useStream } from "./streams";

const STUDY = /^\/v1\/(cards|decks|reviews|materials|card-sessions)/;
const AFFECTED: Record<Schemas["Changed"]["type"], RegExp> = {
  excerpt: /^\/v1\/(excerpts|library|syncs|materials)/,
  note: /^\/v1\/(notes|materials)/,
  deck: STUDY,
  card: STUDY,
};
const PAUSE_MS = 400;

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

function take(page: Schemas["ChangePage"]): void {
  if (!cursor) outdated.add(/./);
  for (const { type } of page.items) outdated.add(AFFECTED[type]);
  cursor = page.nextCursor;
  refreshOutdated();
}

async function listen(signal: AbortSignal): Promise<void> {
  const params = { query: { cursor: cursor ?? "now" } };
  try {
    await readEvents(
      (await client.GET("/v1/changes/stream", { params, parseAs: "stream", signal })).data,
      take,
    );
  } catch (error) {
    if (hasCode(error, "cursor_expired")) cursor = undefined;
    if (hasCode(error, "not_found")) refresh(/^\/v1\/me$/);
  }
}

export function useLiveUpdates(): void {
  useStream(listen);
}
