// The page that a plugin opens with a passage, where the user makes the cards.

import { useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { CircleCheck, CircleSlash, Plus, TextCursorInput } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { read, useList } from "../api/queries";
import { promptOf } from "../cards/blanks";
import { Passage } from "../cards/References";
import { cardTypes } from "../cards/words";
import { CardEditor } from "../editor/CardEditor";
import { cardOf, type Draft, type Start } from "../editor/draft";
import { usePathId } from "../shell/pathId";
import { Button, LinkButton } from "../ui/Button";
import { confirmDiscarding } from "../ui/Confirm";
import { Empty, Page, Row, Section } from "../ui/Page";
import { toast } from "../ui/Toast";
import { useUnsaved } from "../ui/unsaved";
import { common } from "../ui/words";
import { Drafts, type Proposal } from "./Drafts";
import { t } from "./words";

/** Each look keeps the session from lapsing, and finds out if the plugin has cancelled it. */
const LOOK_MS = 10_000;

export function SessionPage(): ReactNode {
  const path = { id: usePathId() };
  const session = useSuspenseQuery({
    ...read("/v1/card-sessions/{id}", { path }),
    refetchInterval: LOOK_MS,
  }).data;
  const latestDeck = useList("/v1/decks").at(-1);
  const plugin = useQuery(
    read("/v1/installations/{pluginId}", { path: { pluginId: session.pluginId } }),
  ).data;
  const [deckId, setDeckId] = useState(session.deckId ?? latestDeck?.id ?? "");
  const [proposals, setProposals] = useState<Proposal[]>([]);
  const [editing, setEditing] = useState<{ start: Start; proposal?: Proposal; isChanged?: boolean }>();
  const hasUnsaved = !!editing?.isChanged || proposals.some(({ isKept }) => isKept);
  useUnsaved(hasUnsaved);
  const isOpen = session.status === "open";

  // Once the session has ended, what is still on the page is saved as any other card.
  async function save(card: Schemas["NewCard"], proposal?: Proposal): Promise<void> {
    const saved = await call("post", "/v1/card-sessions/{id}/cards", { path, body: card }).catch(
      (error: unknown) => {
        if (!hasCode(error, "session_closed")) throw error;
        return call("post", "/v1/cards", { body: card });
      },
    );
    setDeckId(saved.deckId);
    setProposals((now) => now.filter(({ key }) => key !== proposal?.key));
  }
  async function saveEdited(draft: Draft): Promise<void> {
    await save(cardOf(draft), editing?.proposal);
    setEditing(undefined);
    toast(common.saved);
  }
  async function close(status: Schemas["Closing"]["status"]): Promise<void> {
    if (hasUnsaved && !(await confirmDiscarding())) return;
    await call("post", "/v1/card-sessions/{id}/close", { path, body: { status } });
    setProposals([]);
    setEditing(undefined);
  }
  const edit = (card: Start, proposal?: Proposal): void =>
    setEditing({
      start: { ...card, deckId, references: card.references ?? session.references } as Start,
      proposal,
    });

  const actions = isOpen && (
    <>
      <Button kind="quiet" action={() => close("cancelled")}>
        {t.cancel}
      </Button>
      <Button kind={session.cards.length > 0 ? "primary" : undefined} action={() => close("completed")}>
        {t.finish}
      </Button>
    </>
  );
  return (
    <Page title={t.title} subtitle={t.from(plugin?.name ?? session.pluginId)} actions={actions} wide>
      {isOpen ? <Passage title={session.title} nodes={session.content} /> : <Ended session={session} />}
      {editing && (
        <CardEditor
          start={editing.start}
          deckName={session.title}
          onSave={saveEdited}
          onEdit={() => setEditing((now) => now && { ...now, isChanged: true })}
          onCancel={async () => (!editing.isChanged || (await confirmDiscarding())) && setEditing(undefined)}
        />
      )}
      {(isOpen || proposals.length > 0) && (
        <div className="stack" hidden={!!editing}>
          <div className="cluster" hidden={!isOpen}>
            <Button icon={Plus} onClick={() => edit({})}>
              {t.write}
            </Button>
            <Button icon={TextCursorInput} onClick={() => edit({ type: "cloze", prompt: session.content })}>
              {t.fromPassage}
            </Button>
          </div>
          {session.mode === "ai" && (
            <Drafts
              {...{ session, proposals, setProposals, deckId, setDeckId, save }}
              onEdit={(proposal) => edit(proposal.card, proposal)}
            />
          )}
        </div>
      )}
      {session.cards.length > 0 && (
        <Section title={t.finished(session.cards.length)}>
          <ul className="rows">
            {session.cards.map((card) => (
              <Row
                key={card.id}
                to={`/cards/${card.id}`}
                title={promptOf(card)}
                text={cardTypes[card.type]}
              />
            ))}
          </ul>
        </Section>
      )}
    </Page>
  );
}

function Ended({ session: { status } }: { session: Schemas["CardSession"] }): ReactNode {
  return (
    <Empty
      icon={status === "completed" ? CircleCheck : CircleSlash}
      title={status === "completed" ? t.completed : t.cancelled}
    >
      <LinkButton to="/decks">{t.toDecks}</LinkButton>
    </Empty>
  );
}
