// The second argument of `execute`. The service checks each call against the tool's permissions.

import { fetch } from "./fetch";
import { call } from "./host";

type Query = { q?: string };

const searching =
  (operation: string) =>
  ({ q = "", ...rest }: Query = {}): Promise<unknown> =>
    call(operation, {
      query: q,
      ...Object.fromEntries(Object.entries(rest).filter(([, it]) => it !== null)),
    });

async function listDecks(cursor?: string): Promise<unknown[]> {
  const { items, nextCursor } = await call<{ items: unknown[]; nextCursor?: string }>("list_decks", {
    cursor,
  });
  return nextCursor ? [...items, ...(await listDecks(nextCursor))] : items;
}

export const context = {
  fetch,
  fs: {
    readFile: (path: string): Promise<unknown> => call("read_file", { path }),
    writeFile: (path: string, text: string): Promise<unknown> => call("write_file", { path, text }),
    readdir: (): Promise<unknown> => call("list_files", {}),
    remove: (path: string): Promise<unknown> => call("remove_file", { path }),
  },
  command: (program: string, args: string[] = []): Promise<unknown> => call("command", { program, args }),
  search: {
    excerpts: searching("search_excerpts"),
    notes: searching("search_notes"),
    sources: searching("list_sources"),
  },
  flashcards: {
    listDecks: (): Promise<unknown> => listDecks(),
    createDeck: (deck: object): Promise<unknown> => call("create_deck", deck),
    createCard: (card: object): Promise<unknown> => call("create_card", card),
  },
};
