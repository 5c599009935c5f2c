import { useEffectEvent, useLayoutEffect } from "react";
import { openDialogs } from "../ui/Dialog";

/** Single keys for the whole page, except while the user types or a dialog is open. */
export function useKeys(handlerOf: (key: string) => (() => unknown) | undefined): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || openDialogs.get().length > 0)
      return;
    const target = event.target as HTMLElement;
    const isPress = event.key === "Enter" || event.key === " ";
    if (event.key === "Escape") target.closest<HTMLElement>(".sheet")?.focus();
    const isTyping = target.matches("input") && event.key !== "Enter";
    // On an option that is chosen, Enter shows the answer.
    const pressable =
      event.key === " "
        ? "summary, button:enabled"
        : "a, summary, button:enabled:not(.options [aria-pressed=true])";
    if (isTyping || (isPress && !event.repeat && target.matches(pressable))) return;
    const handler = handlerOf(event.key.toLowerCase());
    if (!handler) return;
    event.preventDefault();
    // A key that is held down must not rate card after card.
    if (!event.repeat) handler();
  });
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
