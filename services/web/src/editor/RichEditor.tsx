import { Bold, Code, Italic, TextCursorInput } from "lucide-react";
import { createElement, type ReactElement, type ReactNode } from "react";
import type { Editor } from "slate";
import {
  Editable,
  ReactEditor,
  type RenderElementProps,
  type RenderLeafProps,
  Slate,
  useSelected,
  useSlate,
} from "slate-react";
import { BLOCK_TAGS, isBlank, type Node, stringIn, textOf } from "../cards/nodes";
import { withMarks } from "../cards/RichText";
import { Button } from "../ui/Button";
import { Labelled, type Labelling } from "../ui/Form";
import { fromDocument } from "./document";
import { blankable, catchUp, makeBlank, toggleMark } from "./slate";
import { t } from "./words";

const MARKS = [
  { mark: "bold", key: "b", icon: Bold },
  { mark: "italic", key: "i", icon: Italic },
  { mark: "code", key: "e", icon: Code },
] as const;

interface Props extends Labelling {
  editor: Editor;
  onChange(nodes: Node[]): void;
  autoFocus?: boolean;
  /** If it is given, blanks can be made. */
  answerOf?(blank: Node): string;
}

export function RichEditor({ editor, onChange, answerOf, autoFocus, ...labelling }: Props): ReactNode {
  return (
    <Slate
      editor={editor}
      initialValue={editor.children}
      onValueChange={(document) => onChange(fromDocument(document))}
    >
      <Labelled {...labelling}>
        {(wiring) => (
          <div className="input rich-editor" data-invalid={wiring["aria-invalid"]}>
            <Toolbar label={t.formatting(labelling.label)} canBlank={!!answerOf} />
            <Editable
              {...wiring}
              autoFocus={autoFocus}
              className="prose reading"
              renderElement={(props) => <Part {...props} answerOf={answerOf} />}
              renderLeaf={Leaf}
              onKeyDown={(event) => {
                if (!event.ctrlKey && !event.metaKey) return;
                catchUp(editor);
                const key = event.key.toLowerCase();
                const mark = MARKS.find((it) => it.key === key)?.mark;
                if (mark) toggleMark(editor, mark);
                else if (key === "d" && answerOf) makeBlank(editor);
                else return;
                event.preventDefault();
              }}
            />
          </div>
        )}
      </Labelled>
    </Slate>
  );
}

function Toolbar({ label, canBlank }: { label: string; canBlank: boolean }): ReactNode {
  const editor = useSlate();
  const apply = (change: () => void) => (): void => {
    catchUp(editor);
    change();
    ReactEditor.focus(editor);
  };
  return (
    // A press must not take the selection away.
    <fieldset className="cluster" aria-label={label} onMouseDown={(event) => event.preventDefault()}>
      {MARKS.map(({ mark, icon }) => (
        <Button
          key={mark}
          kind="quiet"
          icon={icon}
          label={t[mark]}
          aria-pressed={editor.getMarks()?.[mark] === true}
          onClick={apply(() => toggleMark(editor, mark))}
        />
      ))}
      {canBlank && (
        <Button
          kind="quiet"
          icon={TextCursorInput}
          disabled={!blankable(editor)}
          onClick={apply(() => makeBlank(editor))}
        >
          {t.makeBlank} <kbd aria-hidden>Ctrl D</kbd>
        </Button>
      )}
    </fieldset>
  );
}

function Leaf({ attributes, leaf, children }: RenderLeafProps): ReactElement {
  return <span {...attributes}>{withMarks(leaf, children)}</span>;
}

function Part({
  attributes,
  element,
  children,
  answerOf,
}: RenderElementProps & Pick<Props, "answerOf">): ReactNode {
  const { kind, node, isInline } = element;
  const isSelected = useSelected();
  const plainTag = isInline ? "span" : "div";
  if (kind !== "atom")
    return createElement(
      BLOCK_TAGS.get(node.type ?? "") ?? (isInline ? "u" : plainTag),
      attributes,
      children,
    );
  const face = isBlank(node) ? (
    <span className="gap filled" contentEditable={false}>
      {answerOf?.(node) ?? stringIn(node.answer)}
    </span>
  ) : (
    <span className="kept" contentEditable={false} title={t.kept(stringIn(node.type))}>
      <small>{stringIn(node.type)}</small> {textOf([node]).slice(0, 200)}
    </span>
  );
  return createElement(plainTag, { ...attributes, "data-selected": isSelected }, children, face);
}
