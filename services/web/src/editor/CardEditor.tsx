import "./editor.css";
import { type ReactNode, useDeferredValue, useEffect, useEffectEvent, useState } from "react";
import { Face } from "../cards/Face";
import { blankNodesIn, type Node, textOf } from "../cards/nodes";
import { References } from "../cards/References";
import { t as cards, cardTypes, difficulties } from "../cards/words";
import { CiteButton } from "../library/Citations";
import { Form, Labelled, optionsOf, Select, TextArea } from "../ui/Form";
import { TagEditor } from "../ui/Tags";
import { common } from "../ui/words";
import { Answers, type Props as Editing } from "./Answers";
import { chosenDeck, DeckChoice } from "./DeckChoice";
import { blankAt, contentOf, type Draft, draftOf, type Start } from "./draft";
import { RichEditor } from "./RichEditor";
import { editorOf, fillBlank } from "./slate";
import { t } from "./words";

interface Props {
  /** Only its first value counts. */
  start: Start;
  deckName?: string | null;
  onSave(draft: Draft): Promise<unknown>;
  onCancel?(): void;
  onEdit(): void;
  extra?: ReactNode;
}

export function CardEditor({ start, deckName, onSave, onCancel, onEdit, extra }: Props): ReactNode {
  const [opened] = useState(() => draftOf(start));
  const [draft, setDraft] = useState(opened);
  const [promptEditor] = useState(() => editorOf(opened.prompt));
  const change = (fields: Partial<Draft>): void => setDraft((now) => ({ ...now, ...fields }));
  const reportEdit = useEffectEvent(onEdit);
  useEffect(() => {
    if (draft !== opened) reportEdit();
  }, [draft, opened]);

  function changePrompt(prompt: Node[]): void {
    const hasNewBlank = blankNodesIn(prompt).length > blankNodesIn(draft.prompt).length;
    change(hasNewBlank ? { prompt, type: "cloze" } : { prompt });
  }
  function changeType(type: Draft["type"]): void {
    const only = draft.options.find((option) => option.isCorrect);
    const options = draft.options.map((option) => ({ ...option, isCorrect: option === only }));
    change(type === "single-choice" ? { type, options } : { type });
  }
  const setDeck = (deckId: string): void => change({ deckId });
  const save = async (typed: (name: string) => string): Promise<unknown> =>
    onSave({ ...draft, deckId: await chosenDeck(draft.deckId, typed, setDeck) });

  return (
    <div className="columns card-editor">
      <Form submit={common.save} action={save} onCancel={onCancel} extra={extra}>
        <div className="fields">
          <Select
            name="type"
            label={t.type}
            value={draft.type}
            onChange={(event) => changeType(event.target.value as Draft["type"])}
          >
            {optionsOf(cardTypes)}
          </Select>
          <DeckChoice value={draft.deckId} suggestion={deckName} onChange={setDeck} />
        </div>
        <RichEditor
          name="prompt"
          label={t.prompt}
          hint={t.promptHint}
          editor={promptEditor}
          autoFocus={opened.prompt.length === 0}
          onChange={changePrompt}
          answerOf={(node) => blankAt(draft, node).answer}
        />
        <Answers
          draft={draft}
          change={change}
          onFill={({ id, answer }) => fillBlank(promptEditor, id, answer)}
        />
        <More draft={draft} change={change} />
      </Form>
      <Preview draft={useDeferredValue(draft)} />
    </div>
  );
}

function More({ draft, change }: Editing): ReactNode {
  const { remarks, references } = draft;
  const [detailEditor] = useState(() => editorOf(draft.detail));
  const remark = (name: keyof Draft["remarks"], label: string): ReactNode => (
    <TextArea
      name={`data/${name}`}
      label={label}
      value={remarks[name] ?? ""}
      onChange={(event) => change({ remarks: { ...remarks, [name]: event.target.value || undefined } })}
    />
  );
  return (
    <details>
      <summary>{t.more}</summary>
      <div className="stack">
        {remark("hint", cards.hint)}
        {remark("explanation", t.explanation)}
        <RichEditor
          name="detail"
          label={t.detail}
          editor={detailEditor}
          onChange={(detail) => change({ detail })}
        />
        <div className="fields">
          <Labelled name="tags" label={common.tags}>
            {({ id }) => <TagEditor id={id} tags={draft.tags} onChange={(tags) => change({ tags })} />}
          </Labelled>
          <Select
            name="difficulty"
            label={t.difficulty}
            value={draft.difficulty}
            onChange={(event) => change({ difficulty: event.target.value as Draft["difficulty"] })}
          >
            {optionsOf(difficulties)}
          </Select>
        </div>
        <References
          references={references}
          onRemove={(index) => change({ references: references.toSpliced(index, 1) })}
        />
        <CiteButton
          onCite={(contentRef) =>
            change({ references: [...references, { refType: "content", contentRef, title: "" }] })
          }
        />
        {references.length > 0 && remark("referenceNotes", t.referenceNotes)}
      </div>
    </details>
  );
}

function Preview({ draft }: { draft: Draft }): ReactNode {
  const [isRevealed, setRevealed] = useState(false);
  return (
    <section className="preview stack tight" aria-label={common.preview}>
      <div className="spread">
        <strong>{common.preview}</strong>
        <label className="check">
          <input
            type="checkbox"
            checked={isRevealed}
            onChange={(event) => setRevealed(event.target.checked)}
          />
          {t.showAnswer}
        </label>
      </div>
      <div className="panel">
        {textOf(draft.prompt).trim() ? (
          <Face card={contentOf(draft)} isRevealed={isRevealed} />
        ) : (
          <p className="muted">{t.emptyPreview}</p>
        )}
      </div>
    </section>
  );
}
