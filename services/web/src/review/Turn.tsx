import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { call, type Schemas } from "../api/client";
import { type Attempt, choicesOf, Face, NO_ATTEMPT, OPTION_KEYS } from "../cards/Face";
import { References } from "../cards/References";
import { t as cards } from "../cards/words";
import { duration } from "../language/format";
import { useAction } from "../ui/action";
import { Button } from "../ui/Button";
import { useKeys } from "./keys";
import { ratings, t } from "./words";

type Rating = Schemas["Rating"];
const RATINGS: Rating[] = ["again", "hard", "good", "easy"];

interface Props {
  card: Schemas["Card"];
  deckName?: string;
  isBusy: boolean;
  onRate(rating: Rating): void;
}

/** One card, from its question to its rating. */
export function Turn({ card, deckName, isBusy, onRate }: Props): ReactNode {
  const [attempt, setAttempt] = useState<Attempt>(NO_ATTEMPT);
  const [isRevealed, setRevealed] = useState(false);
  const [run, isGrading] = useAction({ refreshes: false });
  const sheet = useRef<HTMLDivElement>(null);
  const options = choicesOf(card);
  const isRight =
    attempt.chosen.length > 0
      ? options.every(({ id, isCorrect }) => isCorrect === attempt.chosen.includes(id))
      : attempt.grade?.correct;
  const suggested: Rating = isRight === false ? "again" : "good";

  useLayoutEffect(() => {
    // On a phone, a blank's focus would bring the keyboard up over the card.
    const blank =
      !isRevealed && matchMedia("(pointer: fine)").matches && sheet.current?.querySelector("input");
    (blank || sheet.current)?.focus({ preventScroll: true });
    if (!isRevealed) scrollTo(0, 0);
  }, [isRevealed]);

  const reveal = (): unknown =>
    run(async () => {
      if (Object.values(attempt.typed).some((text) => text.trim())) {
        const grade = await call("post", "/v1/cards/{id}/grade", {
          path: { id: card.id },
          body: { answers: attempt.typed },
        });
        setAttempt({ ...attempt, grade });
      }
      setRevealed(true);
    });
  function choose(id: string): void {
    const others = attempt.chosen.filter((other) => other !== id);
    setAttempt({ ...attempt, chosen: attempt.chosen.includes(id) ? others : [...others, id] });
    setRevealed(card.type !== "multiple-choice");
  }
  useKeys((key) => {
    const isPress = key === "enter" || key === " ";
    const rating = isPress ? suggested : RATINGS[Number(key) - 1];
    if (isRevealed) return rating && (() => onRate(rating));
    const option = options[OPTION_KEYS.indexOf(key.toUpperCase())];
    return isPress ? reveal : option && (() => choose(option.id));
  });

  return (
    <>
      <div ref={sheet} className="panel sheet stack" tabIndex={-1}>
        <p className="spread">
          <small className="muted one-line">{deckName}</small>
          <span role="status">
            {isRevealed && isRight !== undefined && (
              <span className={isRight ? "badge good" : "badge bad"}>{isRight ? t.right : t.wrong}</span>
            )}
          </span>
        </p>
        <Face
          {...{ card, isRevealed, attempt }}
          onChoose={choose}
          onType={(id, text) => setAttempt({ ...attempt, typed: { ...attempt.typed, [id]: text } })}
        />
      </div>
      {isRevealed && card.references.length > 0 && (
        <details>
          <summary>{cards.references}</summary>
          <div className="stack">
            <References references={card.references} />
          </div>
        </details>
      )}
      {isRevealed ? (
        <fieldset className="ratings" aria-label={t.rate} aria-busy={isBusy}>
          {RATINGS.map((rating, index) => (
            <Button
              key={rating}
              kind={rating === suggested ? "primary" : undefined}
              aria-keyshortcuts={`${index + 1}`}
              onClick={() => onRate(rating)}
            >
              <span>
                {ratings[rating]} <kbd aria-hidden>{index + 1}</kbd>
              </span>
              <small>{card.schedule && duration(card.schedule.intervals[rating])}</small>
            </Button>
          ))}
        </fieldset>
      ) : (
        <div className="ratings">
          <Button kind="primary" isBusy={isGrading} onClick={reveal}>
            <span>
              {t.showAnswer} <kbd aria-hidden>Enter</kbd>
            </span>
          </Button>
        </div>
      )}
    </>
  );
}
