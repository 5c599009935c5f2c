import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { call } from "../api/client";
import { useList, useRead } from "../api/queries";
import { useVersion } from "../api/versions";
import { useId } from "../shell/parameters";
import { LinkButton } from "../ui/Button";
import { Page } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { toast } from "../ui/Toast";
import { useUnsaved } from "../ui/unsaved";
import { common } from "../ui/words";
import { CardEditor } from "./CardEditor";
import { cardOf, changesOf, type Draft, type Start } from "./draft";
import { t } from "./words";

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
  const navigate = useNavigate();

  async function save(draft: Draft): Promise<void> {
    const { id, deckId, type, tags } = await call("post", "/v1/cards", { body: cardOf(draft) });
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
  const path = { id: useId() };
  const card = useRead("/v1/cards/{id}", { path });
  const [isChanged, setChanged] = useState(false);
  const markSaved = useUnsaved(isChanged);
  const overVersion = useVersion(card.version);
  const navigate = useNavigate();
  const leave = (): unknown => navigate(`/cards/${card.id}`, { replace: true });

  async function save(draft: Draft, opened: Draft): Promise<void> {
    await overVersion((headers) =>
      call("patch", "/v1/cards/{id}", { path, body: changesOf(draft, opened), headers }),
    );
    markSaved();
    await leave();
  }
  return (
    <Page title={t.editCard} wide>
      <CardEditor start={card} onSave={save} onEdit={() => setChanged(true)} onCancel={leave} />
    </Page>
  );
}
