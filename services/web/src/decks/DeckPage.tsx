import { Download, Layers, Pencil, Plus, Trash2 } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { Link, useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useRead } from "../api/queries";
import { promptOf } from "../cards/blanks";
import { cardTypes } from "../cards/words";
import { download } from "../exchange/transfer";
import { dotted } from "../language/format";
import { languageOf } from "../language/words";
import { usePathId } from "../shell/pathId";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Dialog";
import { Marked } from "../ui/Marked";
import { Menu } from "../ui/Menu";
import { Empty, Page } from "../ui/Page";
import { Results } from "../ui/Results";
import { Filter, Search, useFilters } from "../ui/Search";
import { common } from "../ui/words";
import { Chart } from "./Chart";
import { toReview } from "./counts";
import { DeckForm } from "./DeckForm";
import { ReviewButton, standing } from "./Decks";
import { t } from "./words";

export function DeckPage(): ReactNode {
  const deck = useRead("/v1/decks/{id}", { path: { id: usePathId() } });
  const [{ q, type }, change] = useFilters();
  const { canEdit } = useMe();
  const actions = (
    <>
      {canEdit && (
        <LinkButton icon={Plus} to={`/cards/new?deck=${deck.id}`}>
          {t.newCard}
        </LinkButton>
      )}
      <ReviewButton count={toReview([deck])} to={`/review?deck=${deck.id}`} />
      <DeckMenu deck={deck} />
    </>
  );
  return (
    <Page
      title={deck.name}
      subtitle={standing(deck)}
      back={{ to: "/decks", label: places.cards }}
      actions={actions}
    >
      {deck.description && <p className="plain">{deck.description}</p>}
      {deck.cardCount === 0 ? (
        <Empty icon={Layers} title={t.emptyDeck} text={t.emptyText} />
      ) : (
        <>
          <Chart deckId={deck.id} />
          <div className="stack tight">
            <Search label={t.search} value={q} onSearch={(q) => change({ q })} />
            <div className="cluster">
              <Filter name="type" label={t.type} any={t.anyType} options={cardTypes} />
            </div>
          </div>
          <Results
            path="/v1/cards/search"
            terms={{ q, type, deckId: deck.id }}
            row={CardRow}
            count={t.count}
          />
        </>
      )}
    </Page>
  );
}

function DeckMenu({ deck }: { deck: Schemas["Deck"] }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const navigate = useNavigate();
  const { canEdit } = useMe();
  async function remove(): Promise<void> {
    if (
      !(await confirm({
        title: t.deleteTitle(deck.name),
        text: t.deleteText(deck.cardCount),
        yes: common.delete,
      }))
    )
      return;
    await call("delete", "/v1/decks/{id}", {
      path: { id: deck.id },
      query: { withCards: deck.cardCount > 0 },
    });
    await navigate("/decks", { replace: true });
  }
  return (
    <>
      <Menu>
        <Button icon={Download} action={() => download(`v1/decks/${deck.id}/export`)}>
          {t.exportDeck}
        </Button>
        {canEdit && (
          <>
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              {t.editDeck}
            </Button>
            <Button kind="danger" icon={Trash2} action={remove}>
              {t.deleteDeck}
            </Button>
          </>
        )}
      </Menu>
      {isEditing && (
        <Dialog title={t.editDeck} onClose={() => setEditing(false)}>
          <DeckForm deck={deck} then={() => setEditing(false)} />
        </Dialog>
      )}
    </>
  );
}

const CardRow = memo(({ item: card }: { item: Schemas["Card"] }) => {
  const { words, matches = [] } = card;
  const prompt = words && matches.length > 0 ? words.prompt.trimEnd() : promptOf(card);
  const beside = (matches.find(({ field }) => field !== "prompt")?.field ??
    "answers") as keyof Schemas["CardWords"];
  return (
    <div className="result">
      <Link className="covering reading two-lines" lang={languageOf(prompt)} to={`/cards/${card.id}`}>
        <Marked text={prompt} field="prompt" matches={matches} most={200} />
      </Link>
      <p className="muted two-lines plain">
        <Marked
          text={words?.[beside].trimEnd().replaceAll("\n", "\u2003") ?? ""}
          field={beside}
          matches={matches}
          most={120}
        />
      </p>
      <small className="muted one-line">{dotted(cardTypes[card.type], card.tags.join(", "))}</small>
    </div>
  );
});
