import { useEffect, useRef } from "react";
import { useBlocker } from "react-router";
import { confirmDiscarding } from "./Confirm";

/** Asks before the user leaves what they have not saved. Call what it gives once they have. */
export function useUnsaved(isChanged: boolean): () => void {
  const isSaved = useRef(false);
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) =>
      isChanged && !isSaved.current && currentLocation.pathname !== nextLocation.pathname,
  );
  useEffect(() => {
    if (blocker.state === "blocked")
      confirmDiscarding().then((isYes) => (isYes ? blocker.proceed() : blocker.reset()));
  }, [blocker]);
  useEffect(() => {
    if (!isChanged) return;
    const ask = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [isChanged]);
  return () => {
    isSaved.current = true;
  };
}
