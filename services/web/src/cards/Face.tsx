// A card as it is studied: what it asks, and then its answer. Review, the editor and a card's page all show this.

import "./cards.css";
import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { languageOf } from "../language/words";
import { type Blank, placeBlanks } from "./blanks";
import { type Node, stringIn } from "./nodes";
import { RichText } from "./RichText";
import { t } from "./words";

export type Content = Pick<Schemas["Card"], "type"> & {
  prompt: Node[];
  detail?: Node[] | null;
  data?: Partial<Schemas["QaData"] & Schemas["BooleanData"] & Schemas["ClozeData"] & Schemas["ChoiceData"]>;
};

export interface Attempt {
  chosen: string[];
  typed: Record<string, string>;
  grade?: Schemas["Grade"];
}

export const NO_ATTEMPT: Attempt = { chosen: [], typed: {} };
export const OPTION_KEYS = [..."ABCDEFG"];

export function choicesOf({ type, data = {} }: Content): Schemas["ChoiceOption"][] {
  if (type !== "boolean") return (type.endsWith("choice") && data.options) || [];
  return [true, false].map((value) => ({
    id: `${value}`,
    label: t[`${value}`],
    isCorrect: data.booleanAnswer === value,
  }));
}

interface Props {
  card: Content;
  isRevealed: boolean;
  attempt?: Attempt;
  /** With these, the card can be answered. */
  onChoose?(id: string): void;
  onType?(id: string, text: string): void;
}

export function Face({ card, isRevealed, attempt = NO_ATTEMPT, onChoose, onType }: Props): ReactNode {
  const { data = {} } = card;
  const blanks = (card.type === "cloze" && data.blanks) || [];
  const drawBlank = (node: Node): ReactNode => {
    const index = blanks.findIndex(({ id }) => id === node.blankId);
    const blank = blanks[index];
    return blank ? <Gap {...{ blank, index, isRevealed, attempt, onType }} /> : stringIn(node.answer);
  };
  const remarks = isRevealed ? [data.explanation, data.referenceNotes].filter(Boolean) : [];
  return (
    <div className="face stack">
      <div className="prompt">
        <RichText nodes={placeBlanks(card.prompt, blanks)} drawBlank={drawBlank} />
      </div>
      {card.type === "multiple-choice" && !isRevealed && <small className="muted">{t.chooseAll}</small>}
      <Options {...{ card, isRevealed, attempt, onChoose }} />
      {!isRevealed && data.hint && (
        <details>
          <summary>{t.hint}</summary>
          <p className="plain">{data.hint}</p>
        </details>
      )}
      <div className="answer stack" aria-live="polite">
        {isRevealed && card.type === "qa" && (
          <p className="reading plain" lang={languageOf(data.answer ?? "")} dir="auto">
            {data.answer}
          </p>
        )}
        {isRevealed && !!card.detail?.length && <RichText nodes={card.detail} />}
        {remarks.length > 0 && <p className="muted plain">{remarks.join("\n\n")}</p>}
      </div>
    </div>
  );
}

function Gap(
  props: Pick<Props, "isRevealed" | "onType"> & { blank: Blank; index: number; attempt: Attempt },
): ReactNode {
  const { blank, attempt, onType } = props;
  const typed = new Map(Object.entries(attempt.typed)).get(blank.id) ?? "";
  if (props.isRevealed) {
    const isWrong =
      typed.trim() && attempt.grade?.blanks.some(({ id, correct }) => id === blank.id && !correct);
    return (
      <>
        {isWrong && <del className="wrong gap">{typed}</del>}
        <span className="gap filled">{blank.answer}</span>
      </>
    );
  }
  return (
    <input
      className="gap"
      aria-label={t.blank(props.index + 1)}
      value={typed}
      onChange={(event) => onType?.(blank.id, event.target.value)}
      disabled={!onType}
      autoComplete="off"
      autoCapitalize="none"
      spellCheck={false}
    />
  );
}

function Options({ card, isRevealed, attempt, onChoose }: Props & { attempt: Attempt }): ReactNode {
  const options = choicesOf(card);
  if (options.length === 0) return null;
  return (
    <ul className="options" aria-label={t.options}>
      {options.map(({ id, label, isCorrect, explanation }, index) => {
        const isChosen = attempt.chosen.includes(id);
        const verdict = !isRevealed ? "" : isCorrect ? "right" : isChosen ? "wrong" : "";
        return (
          <li key={id}>
            <button
              type="button"
              className={verdict}
              aria-pressed={isChosen}
              disabled={isRevealed || !onChoose}
              onClick={() => onChoose?.(id)}
            >
              <span className="letter" aria-hidden>
                {OPTION_KEYS[index] ?? "·"}
              </span>
              <span className="heading plain">
                {label}
                {isRevealed && explanation && <small>{explanation}</small>}
              </span>
              {verdict === "right" && <Check role="img" aria-label={t.correct} />}
              {verdict === "wrong" && <X role="img" aria-label={t.incorrect} />}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
