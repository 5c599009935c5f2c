// A sync and a card of each type through the generated client alone. It is type-checked, so that what the
// spec lets an author write is tested too.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "../src/generated/api.js";

export async function exercise(baseUrl: string, token: string): Promise<void> {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  const params = { path: { key: "a/b c" } };
  await client.PUT("/v1/provider", { body: { label: "Reader" } });
  const items = [{ externalId: "1", quote: "学而时习之", anchor: { page: 1 } }];
  assert.equal((await client.PUT("/v1/sources/{key}", { params, body: { items } })).data?.inserted, 1);
  assert.deepEqual((await client.GET("/v1/sources/{key}/items", { params })).data?.items[0]?.anchor, {
    page: 1,
  });

  const shared = {
    deckId: (await client.POST("/v1/decks", { body: { name: "Deck" } })).data?.id,
    prompt: "Why?",
  };
  const options = ["a", "b"].map((id) => ({ id, label: id, isCorrect: id === "a" }));
  const cards: components["schemas"]["NewCard"][] = [
    { ...shared, type: "qa", data: { answer: "So." } },
    { ...shared, type: "boolean", data: { booleanAnswer: true } },
    { ...shared, type: "cloze", data: { blanks: [{ id: "1", answer: "So." }] } },
    { ...shared, type: "single-choice", data: { options } },
    { ...shared, type: "multiple-choice", data: { options } },
  ];
  for (const body of cards) {
    const { data: card } = await client.POST("/v1/cards", { body });
    assert.deepEqual([card?.type, card?.data], [body.type, body.data]);
    if (card?.type === "qa") assert.equal(card.data.answer, "So.");
  }
}
