import { type ReactNode, useEffect, useId, useState } from "react";
import { Dialog } from "./Dialog";
import { explain } from "./Failure";
import { Search } from "./Search";
import { common } from "./words";

export interface Choice {
  key: string;
  text: ReactNode;
  note: string;
  choose(): void;
}

interface Props {
  title: string;
  q: string;
  onSearch(q: string): void;
  choices: Choice[];
  isLoading: boolean;
  error: unknown;
  onClose(): void;
}

/** A search box over a short list, which the arrow keys move through. */
export function Picker({ title, q, onSearch, choices, isLoading, error, onClose }: Props): ReactNode {
  const id = useId();
  const [active, setActive] = useState<string>();
  const at = Math.max(
    0,
    choices.findIndex(({ key }) => key === active),
  );
  const choose = (choice: Choice | undefined): void => {
    if (choice) onClose();
    choice?.choose();
  };
  // Enter may come before the list of what was typed does.
  const [entered, setEntered] = useState<string>();
  useEffect(() => {
    if (entered !== q || isLoading) return;
    setEntered(undefined);
    choose(choices[at]);
  });
  return (
    <Dialog title={title} kind="finder" onClose={onClose}>
      <Search
        label={title}
        value={q}
        onSearch={(typed) => {
          setActive(undefined);
          onSearch(typed);
        }}
        type="text"
        role="combobox"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={choices.length > 0 ? id + at : undefined}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
          if (step === undefined) return;
          event.preventDefault();
          event.stopPropagation();
          if (step === 0) return setEntered(event.currentTarget.value);
          const next = (at + step + choices.length) % choices.length;
          setActive(choices[next]?.key);
          document.getElementById(id + next)?.scrollIntoView({ block: "nearest" });
        }}
      />
      <div id={id} role="listbox" aria-label={title} aria-busy={isLoading}>
        {choices.map((choice, index) => (
          <button
            key={choice.key}
            id={id + index}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            onPointerMove={() => setActive(choice.key)}
            onClick={() => choose(choice)}
          >
            <span className="two-lines">{choice.text}</span>
            <small className="muted one-line">{choice.note}</small>
          </button>
        ))}
      </div>
      <p className="muted" role="status">
        {error ? explain(error) : choices.length === 0 && !isLoading && common.nothingFound}
      </p>
    </Dialog>
  );
}
