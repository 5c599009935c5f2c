import "./sessions.css";
import { Pencil, Sparkles } from "lucide-react";
import { type Dispatch, type ReactNode, type SetStateAction, useState } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { Face } from "../cards/Face";
import { cardTypes } from "../cards/words";
import { chosenDeck, DeckChoice } from "../editor/DeckChoice";
import { contentOf, draftOf } from "../editor/draft";
import { randomId } from "../random";
import { useAction } from "../ui/action";
import { Button, LinkButton } from "../ui/Button";
import { explain } from "../ui/Failure";
import { Form } from "../ui/Form";
import { Loading, Notice, Section } from "../ui/Page";
import { common } from "../ui/words";
import { t } from "./words";

export interface Proposal {
  key: string;
  card: Schemas["NewCard"];
  isKept: boolean;
}

interface Props {
  session: Schemas["CardSession"];
  proposals: Proposal[];
  setProposals: Dispatch<SetStateAction<Proposal[]>>;
  deckId: string;
  setDeckId(id: string): void;
  save(card: Schemas["NewCard"], proposal: Proposal): Promise<void>;
  onEdit(proposal: Proposal): void;
}

/** The model is asked only at a press, because each request costs the user. */
export function Drafts({
  session,
  proposals,
  setProposals,
  deckId,
  setDeckId,
  save,
  onEdit,
}: Props): ReactNode {
  const [outcome, setOutcome] = useState<{ error?: unknown; unusable?: number }>({});
  const [run, isDrafting] = useAction({ onError: (error) => setOutcome({ error }) });
  const kept = proposals.filter(({ isKept }) => isKept);

  async function draft(): Promise<void> {
    setOutcome({});
    const { drafts, failed } = await call("post", "/v1/card-sessions/{id}/drafts", {
      path: { id: session.id },
    });
    setProposals((now) => [...now, ...drafts.map((card) => ({ key: randomId(), card, isKept: true }))]);
    setOutcome({ unusable: failed.length });
  }
  async function saveKept(typed: (name: string) => string): Promise<void> {
    const deck = await chosenDeck(deckId, typed, setDeckId);
    for (const proposal of kept) await save({ ...proposal.card, deckId: deck }, proposal);
  }
  const keep = (key: string, isKept: boolean): void =>
    setProposals(proposals.map((it) => (it.key === key ? { ...it, isKept } : it)));
  const needsSettings = hasCode(outcome.error, "model_not_assigned", "model_failed", "quota_exhausted");

  return (
    <Section
      title={t.drafts}
      text={t.draftsText}
      actions={
        <Button
          kind={proposals.length > 0 ? undefined : "primary"}
          icon={Sparkles}
          isBusy={isDrafting}
          hidden={session.status !== "open"}
          onClick={() => run(draft)}
        >
          {proposals.length > 0 ? t.draftMore : t.draft}
        </Button>
      }
    >
      {isDrafting && <Loading label={t.drafting} />}
      {outcome.error !== undefined && (
        <Notice warning actions={needsSettings && <LinkButton to="/settings/ai">{t.chooseModel}</LinkButton>}>
          {explain(outcome.error)}
        </Notice>
      )}
      {!!outcome.unusable && <p className="muted">{t.unusable(outcome.unusable)}</p>}
      <ul className="drafts">
        {proposals.map((proposal, index) => (
          <li key={proposal.key} className="panel stack" data-kept={proposal.isKept}>
            <div className="spread">
              <label className="check">
                <input
                  type="checkbox"
                  aria-label={t.keep(index + 1)}
                  checked={proposal.isKept}
                  onChange={(event) => keep(proposal.key, event.target.checked)}
                />
                {cardTypes[proposal.card.type]}
              </label>
              <Button kind="quiet" icon={Pencil} onClick={() => onEdit(proposal)}>
                {common.edit}
              </Button>
            </div>
            <Face card={contentOf(draftOf(proposal.card))} isRevealed />
          </li>
        ))}
      </ul>
      {kept.length > 0 && (
        <Form submit={t.saveChosen(kept.length)} action={saveKept}>
          <DeckChoice value={deckId} suggestion={session.title} onChange={setDeckId} />
        </Form>
      )}
    </Section>
  );
}
