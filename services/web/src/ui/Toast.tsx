import { X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { createPortal } from "react-dom";
import { store } from "../store";
import { openDialogs } from "./Dialog";
import { common } from "./words";

interface Options {
  isError?: boolean;
  /** A button that leads on. */
  next?: ReactNode;
}

const SHOWN_MS = 7000;
const shown = store<(Options & { message: string }) | undefined>(undefined);

export const toast = (message: string, options?: Options): void => shown.set({ message, ...options });

export function dismissError(): void {
  if (shown.get()?.isError) shown.set(undefined);
}

export function Toast(): ReactNode {
  const current = shown.use();
  // All that is outside an open dialog is inert.
  const host = openDialogs.use().at(-1) ?? document.body;
  const dismiss = (): void => shown.set(undefined);
  useEffect(() => {
    const timer = setTimeout(() => shown.set(undefined), SHOWN_MS * (current?.isError ? 3 : 1));
    return () => clearTimeout(timer);
  }, [current]);
  return createPortal(
    <div className="toasts" role="status">
      {current && (
        <div className={current.isError ? "toast error" : "toast"}>
          <p>{current.message}</p>
          {current.next && <span onClickCapture={() => setTimeout(dismiss)}>{current.next}</span>}
          <button type="button" className="button quiet square" aria-label={common.close} onClick={dismiss}>
            <X />
          </button>
        </div>
      )}
    </div>,
    host,
  );
}
