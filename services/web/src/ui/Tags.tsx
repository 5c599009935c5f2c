import { X } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { useAction } from "./action";
import { common } from "./words";

interface Props {
  id?: string;
  tags: string[];
  suggestions?: string[];
  /** If it fails, what was typed stays. */
  onChange(tags: string[]): unknown;
  /** Whether `onChange` calls the service. */
  isRemote?: boolean;
}

export function TagEditor({ id, tags, suggestions = [], onChange, isRemote }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const [run] = useAction();
  const listId = useId();
  const apply = (work: () => unknown): unknown => (isRemote ? run(work) : work());
  function add(): void {
    const added = typed
      .split(/[,，]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
    if (added.length === 0) return;
    apply(async () => {
      await onChange([...new Set([...tags, ...added])]);
      setTyped((now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
    });
  }
  return (
    <div className="tag-editor">
      {tags.map((tag) => (
        <span key={tag} className="tag">
          <span className="one-line">{tag}</span>
          <button
            type="button"
            aria-label={common.removeNamed(tag)}
            onClick={() => apply(() => onChange(tags.filter((other) => other !== tag)))}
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
          event.stopPropagation();
          add();
        }}
      />
      <datalist id={listId}>
        {suggestions.map((tag) => !tags.includes(tag) && <option key={tag} value={tag} />)}
      </datalist>
    </div>
  );
}
