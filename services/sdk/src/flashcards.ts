import type { Transport } from "./transport.js";
import type { Card, Deck, NewCard, Schemas } from "./types.js";

/** Under the minute after which proxies tend to give up. */
const WAIT_SECONDS = 50;

export type OpenCreateOptions = Schemas["NewCardSession"] & {
  /** Shows the user the session's page. The default opens it in a browser, and prints it in Node. */
  onOpen?: (url: string) => void;
};

export interface CardsMade {
  status: "completed" | "cancelled";
  /** Those that the user saved, which stay even if they then cancelled. */
  cards: Card[];
}

export interface Flashcards {
  listDecks(): Promise<Deck[]>;
  createDeck(deck: Schemas["NewDeck"]): Promise<Deck>;
  createCard(card: NewCard & { deckId: string }): Promise<Card>;
  /** Proposes a passage, and resolves when the user is done making cards of it. */
  openCreate(options: OpenCreateOptions): Promise<CardsMade>;
  /** Drafts by the user's model, each ready for `createCard` once it has a `deckId`. */
  generate(passage: Schemas["Passage"]): Promise<NewCard[]>;
  generateAndSave(passage: Schemas["PassageForDeck"]): Promise<Schemas["SavedCards"]>;
}

/** `onClose` takes what must be undone if the plugin stops first. */
export function flashcards(transport: Transport, onClose: Set<() => Promise<unknown>>): Flashcards {
  const { client } = transport;
  return {
    listDecks: () => transport.all((cursor) => client.GET("/v1/decks", { params: { query: { cursor } } })),
    createDeck: (deck) => transport.send(deck, (body) => client.POST("/v1/decks", body)),
    createCard: (card) => transport.send(card, (body) => client.POST("/v1/cards", body)),
    async openCreate({ onOpen = show, ...passage }) {
      let session = await transport.send(passage, (body) => client.POST("/v1/card-sessions", body));
      const path = { id: session.id };
      // A session that is left open would keep the plugin from opening another for an hour.
      const cancel = () =>
        client.POST("/v1/card-sessions/{id}/close", { params: { path }, body: { status: "cancelled" } });
      onClose.add(cancel);
      onOpen(session.url);
      const params = { path, query: { wait: WAIT_SECONDS } };
      while (session.status === "open") {
        session = await transport.data(() => client.GET("/v1/card-sessions/{id}", { params }));
      }
      onClose.delete(cancel);
      return { status: session.status, cards: session.cards };
    },
    async generate(passage) {
      return (await transport.send(passage, (body) => client.POST("/v1/cards/generate", body))).drafts;
    },
    generateAndSave: (passage) =>
      transport.send(passage, (body) => client.POST("/v1/cards/generate-and-save", body)),
  };
}

function show(url: string): void {
  if (typeof window === "undefined") console.log(`Make your cards at ${url}`);
  else window.open(url, "_blank", "noopener");
}
