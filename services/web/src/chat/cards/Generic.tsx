import type { ReactNode } from "react";
import type { CallNode } from "../replay";
import { t } from "../words";

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with its levels indented, and other text as it is. */
export const indented = (text: string): string =>
  (/^[[{]/.test(text) && JSON.stringify(parsed(text), null, 2)) || text;

/** For any call: its arguments and its content, as text. */
export function Generic({ node: { call, result } }: { node: CallNode }): ReactNode {
  return (
    <>
      {result?.isError && <p className="wrong plain two-lines">{result.content}</p>}
      <details className="generic">
        <summary>{t.details}</summary>
        <dl>
          <dt className="muted">{t.arguments}</dt>
          <dd>
            <pre className="plain">{indented(call.arguments)}</pre>
          </dd>
          {result && (
            <>
              <dt className="muted">{t.result}</dt>
              <dd>
                <pre className="plain">{indented(result.content)}</pre>
              </dd>
            </>
          )}
        </dl>
      </details>
    </>
  );
}
