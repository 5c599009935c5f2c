import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { Form, Input, TextArea } from "../ui/Form";
import { common } from "../ui/words";
import { t } from "./words";

export function DeckForm({
  deck,
  then,
}: {
  deck?: Schemas["Deck"];
  then(deck: Schemas["Deck"]): unknown;
}): ReactNode {
  async function save(typed: (name: string) => string): Promise<void> {
    const body = { name: typed("name"), description: typed("description") };
    await then(
      await (deck
        ? call("patch", "/v1/decks/{id}", { path: { id: deck.id }, body })
        : call("post", "/v1/decks", { body })),
    );
  }
  return (
    <Form submit={common.save} action={save}>
      <Input name="name" label={common.name} defaultValue={deck?.name} required />
      <TextArea name="description" label={t.description} defaultValue={deck?.description} />
    </Form>
  );
}
