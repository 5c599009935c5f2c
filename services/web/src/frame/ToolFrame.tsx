import { type ReactNode, Suspense, useMemo } from "react";
import { useIsDark } from "../shell/theme";
import { Frame } from "./Frame";

interface Props {
  toolName: string;
  code: string;
  params: unknown;
  /** Undefined while it runs. */
  result: unknown;
  fallback: ReactNode;
  explain?(cause: string): ReactNode;
}

/** A custom tool's own card. */
export function ToolFrame({ toolName, code, params, result, fallback, explain }: Props): ReactNode {
  const isDark = useIsDark();
  const drawing = useMemo(
    () => ({
      source: code,
      props: { execution: { toolName, content: "" }, data: result, parsedInput: params, isDark },
    }),
    [toolName, code, params, result, isDark],
  );
  return (
    <Suspense fallback={fallback}>
      <Frame key={code} kind="tool" title={toolName} {...{ drawing, fallback, explain }} />
    </Suspense>
  );
}
