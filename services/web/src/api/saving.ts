import { useRef } from "react";
import { hasCode } from "./client";

interface Calls<Draft, Saved> {
  create(draft: Draft): Promise<Saved>;
  /** `from` is the draft that `saved` was made of, if this editor made it. */
  update(saved: Saved, draft: Draft, headers: Record<string, string>, from?: Draft): Promise<Saved>;
}

/** Saves what an editor holds as one note or card, whatever became of the tries before. */
export function useSaving<Draft, Saved extends { version: number }>(
  opened: Saved | undefined,
  { create, update }: Calls<Draft, Saved>,
): (draft: Draft) => Promise<Saved> {
  const state = useRef<{ saved?: Saved; sent?: Draft; mayReplace?: boolean }>({ saved: opened });

  return async function save(draft: Draft): Promise<Saved> {
    const { saved, sent = draft, mayReplace } = state.current;
    try {
      if (saved) {
        const headers: Record<string, string> = mayReplace ? {} : { "If-Match": `"${saved.version}"` };
        const updated = await update(saved, draft, headers, state.current.sent);
        // An editor that creates may go on to the next.
        state.current = opened ? { saved: updated } : {};
        return updated;
      }
      // A try whose answer was lost may have got through. The same again finds that out, by its idempotency key.
      state.current = { sent };
      const made = await create(sent);
      state.current = sent === draft ? {} : { sent, saved: made };
      if (sent === draft) return made;
    } catch (error) {
      // The user is told of the newer version once, and may then replace it.
      if (hasCode(error, "precondition_failed")) state.current.mayReplace = true;
      const isGone = saved && hasCode(error, "not_found");
      const isRefused = !saved && hasCode(error, "validation_failed", "body_too_large", "storage_full");
      if (isGone || isRefused) state.current = {};
      if (!isGone && !(isRefused && sent !== draft)) throw error;
    }
    return save(draft);
  };
}
