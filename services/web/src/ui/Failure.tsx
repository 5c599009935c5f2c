import { CircleAlert, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, hasCode } from "../api/client";
import { language } from "../language/words";
import { errors, fileErrors, otherErrors, RULES_IN_CHINESE } from "./errorWords";
import { Empty } from "./Page";
import { common } from "./words";

/** The service's own words name what ours cannot: the workspace, or what the model's server said. */
const WITH_DETAIL = ["model_failed", "owner_needed"];

export function explain(error: unknown): string {
  if (!(error instanceof ApiError)) return otherErrors.unexpected;
  const { code, status, detail = "", requestId = "" } = error.problem;
  const known = (errors as Record<string, string>)[code];
  if (known) return WITH_DETAIL.includes(code) ? `${known} (${detail})` : known;
  if (code in fileErrors) return fileErrors[code as keyof typeof fileErrors](detail);
  return status >= 500 ? otherErrors.internal(requestId) : otherErrors.refused(detail);
}

export function explainRule(rule: string): string {
  const known = language === "en" ? undefined : RULES_IN_CHINESE.find(([pattern]) => pattern.test(rule));
  return known ? rule.replace(...known) : rule.charAt(0).toUpperCase() + rule.slice(1);
}

export function Failure({ error, retry }: { error: unknown; retry(): void }): ReactNode {
  if (hasCode(error, "permission_denied"))
    return <Empty icon={Lock} title={common.notAllowed} text={explain(error)} />;
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title={common.failed} text={explain(error)}>
        <button type="button" className="button" onClick={() => retry()}>
          {common.retry}
        </button>
      </Empty>
    </div>
  );
}
