// What the SDK's types take and refuse. `make lint` checks it.

import type { Item, NewCard, PluginContext } from "@excerpta/sdk";

interface State {
  cursor: string;
  at?: number;
}

export async function use(
  { storage, excerpts, flashcards }: PluginContext,
  state: State,
  draft: NewCard,
): Promise<void> {
  await storage.set("state", state);
  await storage.set("list", [state, null, 1]);
  // @ts-expect-error: JSON would make `{}` of it.
  await storage.set("seen", new Set<string>());
  const cursor: string | undefined = (await storage.get<State>("state"))?.cursor;
  const upsert: readonly Item[] = [{ externalId: __PLUGIN_META__.id, quote: cursor ?? "", anchor: state }];
  await excerpts.patch({ key: "book" }, { upsert });
  // @ts-expect-error: a draft has no deck yet.
  await flashcards.createCard(draft);
}
