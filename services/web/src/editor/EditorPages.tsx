import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useList, useRead } from "../api/queries";
import { useSaving } from "../api/saving";
import { usePathId } from "../shell/pathId";
import { useEditor } from "../shell/session";
import { LinkButton } from "../ui/Button";
import { Page } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { toast } from "../ui/Toast";
import { useUnsaved } from "../ui/unsaved";
import { common } from "../ui/words";
import { CardEditor } from "./CardEditor";
import { cardOf, changesOf, type Draft, draftOf, type Start } from "./draft";
import { t } from "./words";

function useCardSaving(card?: Schemas["Card"]): (draft: Draft) => Promise<Schemas["Card"]> {
  useEditor();
  return useSaving<Draft, Schemas["Card"]>(card, {
    create: (draft) => call("post", "/v1/cards", { body: cardOf(draft) }),
    update: (saved, draft, headers, from = draftOf(saved)) =>
      call("patch", "/v1/cards/{id}", { path: { id: saved.id }, body: changesOf(draft, from), headers }),
  });
}

export function NewCard(): ReactNode {
  const [{ deck }] = useFilters();
  const latest = useList("/v1/decks").at(-1);
  const [next, setNext] = useState<{ number: number; start: Start }>({
    number: 0,
    start: { deckId: deck ?? latest?.id },
  });
  const [isChanged, setChanged] = useState(false);
  const [isAddingMore, setAddingMore] = useState(false);
  const markSaved = useUnsaved(isChanged);
  const store = useCardSaving();
  const navigate = useNavigate();

  async function save(draft: Draft): Promise<void> {
    const { id, deckId, type, tags } = await store(draft);
    toast(common.saved, { next: <LinkButton to={`/cards/${id}`}>{t.open}</LinkButton> });
    if (isAddingMore) {
      setChanged(false);
      return setNext({ number: next.number + 1, start: { deckId, type, tags } as Start });
    }
    markSaved();
    await navigate(`/decks/${deckId}`, { replace: true });
  }
  const addingMore = (
    <label className="check">
      <input
        type="checkbox"
        checked={isAddingMore}
        onChange={(event) => setAddingMore(event.target.checked)}
      />
      {t.addAnother}
    </label>
  );
  return (
    <Page title={t.newCard} wide>
      <CardEditor
        key={next.number}
        start={next.start}
        onSave={save}
        onEdit={() => setChanged(true)}
        onCancel={() => navigate(deck ? `/decks/${deck}` : "/decks")}
        extra={addingMore}
      />
    </Page>
  );
}

export function EditCard(): ReactNode {
  const path = { id: usePathId() };
  const card = useRead("/v1/cards/{id}", { path });
  const [isChanged, setChanged] = useState(false);
  const markSaved = useUnsaved(isChanged);
  const store = useCardSaving(card);
  const navigate = useNavigate();
  const show = (id: string): unknown => navigate(`/cards/${id}`, { replace: true });

  async function save(draft: Draft): Promise<void> {
    const { id } = await store(draft);
    markSaved();
    await show(id);
  }
  return (
    <Page title={t.editCard} wide>
      <CardEditor start={card} onSave={save} onEdit={() => setChanged(true)} onCancel={() => show(card.id)} />
    </Page>
  );
}
