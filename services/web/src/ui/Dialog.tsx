import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { store } from "../store";
import { confirmDiscarding } from "./Confirm";
import { common } from "./words";

/** From the lowest up. Only the last can be used. */
export const openDialogs = store<HTMLDialogElement[]>([]);

interface DialogProps {
  title: string;
  /** Without it, the dialog cannot be dismissed. */
  onClose?(): void;
  kind?: "drawer" | "finder";
  children: ReactNode;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, onClose, kind, children }: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const isTypedIn = useRef(false);
  async function dismiss(): Promise<void> {
    const mayLoseText = isTypedIn.current && element.current?.querySelector("form");
    if (onClose && (!mayLoseText || (await confirmDiscarding()))) onClose();
  }
  useLayoutEffect(() => {
    const dialog = element.current as HTMLDialogElement;
    dialog.showModal();
    if (kind !== "drawer") dialog.querySelector<HTMLElement>("input:not([type=checkbox]), textarea")?.focus();
    openDialogs.set([...openDialogs.get(), dialog]);
    return () => {
      dialog.close();
      openDialogs.set(openDialogs.get().filter((other) => other !== dialog));
    };
  }, [kind]);
  return (
    <dialog
      ref={element}
      className={kind}
      aria-labelledby={titleId}
      // A stray click must not throw away what was typed into a form.
      closedby={onClose ? (kind ? "any" : "closerequest") : "none"}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        dismiss();
      }}
      // A second Escape closes it whatever the page says.
      onClose={({ target }) => target === element.current && element.current.showModal()}
      onInput={({ target }) => {
        isTypedIn.current ||= (target as Element).matches(
          "textarea, input:not([type=checkbox], [type=radio])",
        );
      }}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        {onClose && (
          <button type="button" className="button quiet square" aria-label={common.close} onClick={dismiss}>
            <X />
          </button>
        )}
      </header>
      {children}
    </dialog>
  );
}
