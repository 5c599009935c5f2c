import { X } from "lucide-react";
import { type ReactNode, useId, useRef, useState } from "react";
import { report } from "./action";
import { common } from "./words";

interface Props {
  id?: string;
  tags: string[];
  suggestions?: string[];
  /** Changes are made in turn. If one fails, what was typed for it comes back. */
  onChange(tags: string[]): unknown;
}

export function TagEditor({ id, tags: saved, suggestions = [], onChange }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const [wanted, setWanted] = useState<string[]>();
  const last = useRef<Promise<unknown>>(undefined);
  const listId = useId();
  const tags = wanted ?? saved;

  function change(next: string[], text = ""): void {
    const apply = async (): Promise<unknown> => onChange(next);
    const done = (last.current?.then(apply) ?? apply())
      .catch((error: unknown) => {
        report(error);
        setTyped((now) => [text, now].filter(Boolean).join(", "));
      })
      .finally(() => {
        if (last.current !== done) return;
        last.current = undefined;
        setWanted(undefined);
      });
    last.current = done;
    setWanted(next);
  }
  function add(): void {
    const added = typed
      .split(/[,，]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
    if (added.length === 0) return;
    setTyped("");
    change([...new Set([...tags, ...added])], typed);
  }
  return (
    <div className="tag-editor">
      {tags.map((tag) => (
        <span key={tag} className="tag">
          <span className="one-line">{tag}</span>
          <button
            type="button"
            aria-label={common.removeNamed(tag)}
            onClick={() => change(tags.filter((other) => other !== tag))}
          >
            <X />
          </button>
        </span>
      ))}
      <input
        id={id}
        aria-label={common.addTag}
        placeholder={common.addTag}
        list={listId}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={add}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          // A form must not be sent before it has this tag.
          if (typed.trim()) event.stopPropagation();
          add();
        }}
      />
      <datalist id={listId}>
        {suggestions.map((tag) => !tags.includes(tag) && <option key={tag} value={tag} />)}
      </datalist>
    </div>
  );
}
