// The part of the editor that differs by the card's type.

import { Plus, X } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { Blank } from "../cards/blanks";
import { t as cards } from "../cards/words";
import { Button } from "../ui/Button";
import { Input, TextArea } from "../ui/Form";
import { blanksOf, type Draft, newOption, type Option } from "./draft";
import { t } from "./words";

export interface Props {
  draft: Draft;
  change(fields: Partial<Draft>): void;
}

export function Answers(props: Props & { onFill(blank: Blank): void }): ReactNode {
  const { draft, change } = props;
  if (draft.type === "cloze") return <Blanks {...props} />;
  if (draft.type === "boolean") return <TrueOrFalse {...props} />;
  if (draft.type !== "qa") return <Options {...props} />;
  return (
    <TextArea
      name="data/answer"
      label={t.answer}
      value={draft.answer}
      onChange={(event) => change({ answer: event.target.value })}
    />
  );
}

function TrueOrFalse({ draft, change }: Props): ReactNode {
  const group = useId();
  return (
    <fieldset className="stack tight">
      <legend>{t.answer}</legend>
      {[true, false].map((value) => (
        <label key={`${value}`} className="check">
          <input
            type="radio"
            name={group}
            checked={draft.booleanAnswer === value}
            onChange={() => change({ booleanAnswer: value })}
          />
          {cards[`${value}`]}
        </label>
      ))}
    </fieldset>
  );
}

function Blanks({ draft, change, onFill }: Props & { onFill(blank: Blank): void }): ReactNode {
  const blanks = blanksOf(draft);
  const update = (blank: Blank): void =>
    change({ blanks: [...draft.blanks.filter(({ id }) => id !== blank.id), blank] });
  if (blanks.length === 0) return <p className="muted">{t.noBlanks}</p>;
  return blanks.map((blank, index) => (
    <div key={blank.id} className="entry">
      <div className="fields">
        <Input
          name={`data/blanks/${index}/answer`}
          label={cards.blank(index + 1)}
          value={blank.answer}
          onChange={(event) => update({ ...blank, answer: event.target.value })}
        />
        <Input
          name={`data/blanks/${index}/alternativeAnswers`}
          label={t.alternatives}
          placeholder={t.alternativesHint}
          value={blank.alternativeAnswers?.join(";") ?? ""}
          onChange={(event) => update({ ...blank, alternativeAnswers: event.target.value.split(/[;；]/) })}
        />
      </div>
      <Button kind="quiet" icon={X} label={t.removeBlank(index + 1)} onClick={() => onFill(blank)} />
    </div>
  ));
}

function Options({ draft: { type, options }, change }: Props): ReactNode {
  const [isExplaining, setExplaining] = useState(options.some((option) => option.explanation));
  const isSingle = type === "single-choice";
  const update = (id: string, fields: Partial<Option>): void => {
    const others = isSingle && fields.isCorrect ? { isCorrect: false } : {};
    change({ options: options.map((option) => ({ ...option, ...(option.id === id ? fields : others) })) });
  };
  return (
    <fieldset className="stack tight">
      <legend>{t.options}</legend>
      {options.map(({ id, label, isCorrect, explanation }, index) => (
        <div key={id} className="entry option">
          <input
            type={isSingle ? "radio" : "checkbox"}
            aria-label={t.isCorrect(index + 1)}
            checked={isCorrect}
            onChange={(event) => update(id, { isCorrect: event.target.checked })}
          />
          <div className="stack tight">
            <Input
              name={`data/options/${index}/label`}
              label={t.option(index + 1)}
              isLabelHidden
              placeholder={t.option(index + 1)}
              value={label}
              onChange={(event) => update(id, { label: event.target.value })}
            />
            {isExplaining && (
              <Input
                name={`data/options/${index}/explanation`}
                label={t.why(index + 1)}
                isLabelHidden
                placeholder={t.why(index + 1)}
                value={explanation ?? ""}
                onChange={(event) => update(id, { explanation: event.target.value || undefined })}
              />
            )}
          </div>
          <Button
            kind="quiet"
            icon={X}
            label={t.removeOption(index + 1)}
            disabled={options.length <= 2}
            onClick={() => change({ options: options.filter((option) => option.id !== id) })}
          />
        </div>
      ))}
      <div className="cluster">
        <Button kind="quiet" icon={Plus} onClick={() => change({ options: [...options, newOption()] })}>
          {t.addOption}
        </Button>
        {!isExplaining && (
          <Button kind="quiet" onClick={() => setExplaining(true)}>
            {t.explainOptions}
          </Button>
        )}
      </div>
    </fieldset>
  );
}
