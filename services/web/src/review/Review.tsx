import "./review.css";
import { useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { CircleCheck, Pause, SquareArrowOutUpRight, Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, type Schemas } from "../api/client";
import { cache, list, read, refresh } from "../api/queries";
import { toReview } from "../decks/counts";
import { useAction } from "../ui/action";
import { Button, LinkButton } from "../ui/Button";
import { Empty, useTitle } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { useKeys } from "./keys";
import { Turn } from "./Turn";
import { t } from "./words";

type Card = Schemas["Card"];

export function Review(): ReactNode {
  const [{ deck: deckId }] = useFilters();
  const queue = read("/v1/reviews/due", { query: { deckId, limit: 10 } });
  const due = useSuspenseQuery({ ...queue, refetchInterval: 30_000, gcTime: 0 }).data.items;
  const decks = (useQuery(list("/v1/decks")).data ?? []).filter(({ id }) => !deckId || id === deckId);
  const [reviewIds, setReviewIds] = useState<string[]>([]);
  // A card that falls due meanwhile must not take the place of the one that is being answered.
  const [shown, setShown] = useState<Card>();
  if (!shown && due[0]) setShown(due[0]);
  // The next card shows at once, without waiting for the counts.
  const [run, isBusy] = useAction({ refreshes: false });
  useTitle(t.title);

  async function moveOn(from: Card): Promise<void> {
    await cache.cancelQueries(queue);
    const rest = due.filter(({ id }) => id !== from.id);
    if (rest.length > 0) cache.setQueryData(queue.queryKey, { items: rest, nextCursor: null });
    const next = rest[0] ?? (await cache.fetchQuery({ ...queue, staleTime: 0 })).items[0];
    setShown(next);
    refresh();
  }
  const rate = (card: Card, rating: Schemas["Rating"]): unknown =>
    run(async () => {
      const review = await call("post", "/v1/cards/{id}/reviews", {
        path: { id: card.id },
        body: { rating },
      });
      setReviewIds([...reviewIds, review.id]);
      await moveOn(card);
    });
  const suspend = (card: Card): unknown =>
    run(async () => {
      await call("patch", "/v1/cards/{id}/schedule", { path: { id: card.id }, body: { suspended: true } });
      toast(t.suspended);
      await moveOn(card);
    });
  const lastId = reviewIds.at(-1);
  const undo = (): unknown =>
    lastId &&
    run(async () => {
      setShown(await call("post", "/v1/reviews/{id}/undo", { path: { id: lastId } }));
      setReviewIds(reviewIds.slice(0, -1));
      refresh();
    });
  useKeys((key) => (key === "z" ? undo : undefined));

  const left = shown ? Math.max(1, toReview(decks)) : 0;
  return (
    <div className="page review">
      <header>
        <LinkButton kind="quiet" icon={X} label={common.close} to={deckId ? `/decks/${deckId}` : "/decks"} />
        <h1 className="unseen">{t.title}</h1>
        <progress aria-label={t.progress} value={reviewIds.length} max={reviewIds.length + left || 1} />
        <small className="muted">{t.left(left)}</small>
        <Button
          kind="quiet"
          icon={Undo2}
          label={t.undo}
          aria-keyshortcuts="Z"
          disabled={!lastId}
          onClick={undo}
        />
        {shown && <Button kind="quiet" icon={Pause} label={t.suspend} onClick={() => suspend(shown)} />}
        {shown && (
          <LinkButton kind="quiet" icon={SquareArrowOutUpRight} label={t.open} to={`/cards/${shown.id}`} />
        )}
      </header>
      {shown ? (
        <Turn
          key={shown.id}
          card={shown}
          deckName={decks.find(({ id }) => id === shown.deckId)?.name}
          isBusy={isBusy}
          onRate={(rating) => rate(shown, rating)}
        />
      ) : (
        <Empty
          icon={CircleCheck}
          title={t.finished}
          text={lastId ? t.finishedText(reviewIds.length) : t.nothingDue}
        >
          <LinkButton to="/decks">{t.toDecks}</LinkButton>
        </Empty>
      )}
    </div>
  );
}
