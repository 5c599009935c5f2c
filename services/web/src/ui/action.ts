import { useRef, useState } from "react";
import { ApiError } from "../api/client";
import { refresh } from "../api/queries";
import { explain, explainRule } from "./Failure";
import { dismissError, toast } from "./Toast";

export type Work = () => unknown;

interface Options {
  /** By default, a toast. */
  onError?(error: unknown): void;
  refreshes?: boolean;
}

export function report(error: unknown): void {
  const rule = error instanceof ApiError && error.problem.errors?.[0]?.detail;
  toast(rule ? `${explain(error)} (${explainRule(rule)})` : explain(error), { isError: true });
}

/** Runs what the user asked for, once at a time, and then shows its effect. */
export function useAction({
  onError = report,
  refreshes = true,
}: Options = {}): [run: (work: Work) => Promise<void>, isBusy: boolean] {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false);
  async function run(work: Work): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    dismissError();
    try {
      await work();
      if (refreshes) await refresh();
    } catch (error) {
      onError(error);
    }
    isRunning.current = false;
    setBusy(false);
  }
  return [run, isBusy];
}
