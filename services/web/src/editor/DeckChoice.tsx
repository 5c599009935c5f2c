import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../api/client";
import { list, refresh } from "../api/queries";
import { Input, Select } from "../ui/Form";
import { t } from "./words";

/** A `value` of `""` stands for a new deck, whose name is in the form. */
export function DeckChoice({
  value,
  suggestion,
  onChange,
}: {
  value: string;
  suggestion?: string | null;
  onChange(id: string): void;
}): ReactNode {
  const decks = useQuery(list("/v1/decks")).data;
  return (
    <>
      <Select name="deckId" label={t.deck} value={value} onChange={(event) => onChange(event.target.value)}>
        {value && decks?.every(({ id }) => id !== value) && <option value={value}>{t.deletedDeck}</option>}
        {decks?.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
        <option value="">{t.newDeck}</option>
      </Select>
      {value === "" && <Input name="name" label={t.deckName} defaultValue={suggestion ?? ""} required />}
    </>
  );
}

/** Creates the new deck, if that was chosen, and then chooses it: a second try must not create another. */
export async function chosenDeck(
  value: string,
  typed: (name: string) => string,
  onChange: (id: string) => void,
): Promise<string> {
  if (value) return value;
  const { id } = await call("post", "/v1/decks", { body: { name: typed("name") } });
  onChange(id);
  await refresh(/^\/v1\/decks/);
  return id;
}
