import { useEffect, useState } from "react";
import { ApiError, call, type Schemas } from "../api/client";
import { explain, explainRule } from "../ui/Failure";

const TYPING_MS = 400;

interface Inspection {
  /** The last version that loaded. */
  tool?: Schemas["InspectedTool"];
  fault?: string;
}

export const inspect = (source: string): Promise<Schemas["InspectedTool"]> =>
  call("post", "/v1/tools/inspection", { body: { source } });

/** Has the service compile the source whenever typing pauses. */
export function useInspection(source: string): Inspection {
  const [inspection, setInspection] = useState<Inspection>({});
  useEffect(() => {
    let isCurrent = true;
    const blame = (error: unknown): string => {
      const rule = error instanceof ApiError && error.problem.errors?.[0]?.detail;
      return rule ? explainRule(rule) : explain(error);
    };
    const timer = setTimeout(async () => {
      const found = await inspect(source).then(
        (tool) => ({ tool }),
        (error) => ({ fault: blame(error) }),
      );
      if (isCurrent) setInspection(({ tool }) => ({ tool, ...found }));
    }, TYPING_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [source]);
  return inspection;
}
