import "./review.css";
import { useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { CircleCheck, Pause, SquareArrowOutUpRight, Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { cache, list, read, refresh } from "../api/queries";
import { toReview } from "../decks/counts";
import { useAction } from "../ui/action";
import { Button, LinkButton } from "../ui/Button";
import { explain, Failure } from "../ui/Failure";
import { Empty, Loading, useTitle } from "../ui/Page";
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
  const { data, error, refetch } = useSuspenseQuery({ ...queue, refetchInterval: 30_000, gcTime: 0 });
  const due = data.items;
  const decks = (useQuery(list("/v1/decks")).data ?? []).filter(({ id }) => !deckId || id === deckId);
  const [reviewIds, setReviewIds] = useState<string[]>([]);
  // A card that falls due meanwhile must not take the place of the one that is being answered.
  const [shown, setShown] = useState<Card>();
  if (!shown && due[0]) setShown(due[0]);
  // The next card shows at once, without waiting for the counts.
  const [run, isBusy] = useAction({ refreshes: false });
  useTitle(t.title);

  const finish = (card: Card, send: (path: { id: string }) => Promise<void>): unknown =>
    run(async () => {
      await send({ id: card.id }).catch((error: unknown) => {
        if (!hasCode(error, "not_found", "card_suspended")) throw error;
        toast(explain(error));
      });
      await cache.cancelQueries(queue);
      const rest = due.filter(({ id }) => id !== card.id);
      cache.setQueryData(queue.queryKey, { ...data, items: rest });
      setShown(rest[0]);
      refresh();
    });
  const rate = (card: Card, rating: Schemas["Rating"]): unknown =>
    finish(card, async (path) => {
      const review = await call("post", "/v1/cards/{id}/reviews", { path, body: { rating } });
      setReviewIds([...reviewIds, review.id]);
    });
  const suspend = (card: Card): unknown =>
    finish(card, async (path) => {
      await call("patch", "/v1/cards/{id}/schedule", { path, body: { suspended: true } });
      toast(t.suspended);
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

  const left = shown || data.nextCursor ? Math.max(1, toReview(decks)) : 0;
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
      ) : data.nextCursor ? (
        error ? (
          <Failure error={error} retry={refetch} />
        ) : (
          <Loading />
        )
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
