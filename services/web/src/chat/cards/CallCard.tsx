import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { Button } from "../../ui/Button";
import type { CallNode } from "../replay";
import { statuses, t, toolNames } from "../words";
import { CustomCard, placeOf } from "./CustomCard";
import { Generic, indented, parsed } from "./Generic";
import { PluginCard } from "./PluginCard";
import { type Actions, RENDERERS } from "./renderers";

const BUILT_IN = "excerpta";

export const nameOf = ({ name, tool }: Schemas["ToolCall"]): string =>
  tool?.groupId === BUILT_IN ? (toolNames[tool.name] ?? name) : (tool?.name ?? name);

interface Props {
  id: number;
  node: CallNode;
  actions: Actions;
}

export function CallCard(props: Props): ReactNode {
  const { call, status, decision, result } = props.node;
  const state = status ?? (decision === "deny" ? "denied" : result?.isError ? "failed" : "done");
  const { query } = Object(parsed(call.arguments));
  return (
    <div className="call" data-state={state}>
      <header>
        <Wrench />
        <strong>{nameOf(call)}</strong>
        <span className="one-line muted">
          {call.tool?.groupId === BUILT_IN ? typeof query === "string" && query : call.tool?.owner}
        </span>
        {state !== "done" && (
          <span className={`badge ${{ failed: "bad", asking: "warning" }[state as string] ?? ""}`}>
            {statuses[state]}
          </span>
        )}
      </header>
      <Body {...props} />
    </div>
  );
}

function Body({ id, node, actions }: Props): ReactNode {
  const { call, status, decision, result } = node;
  if (status === "preparing") return null;
  if (status === "asking" && !decision) {
    return (
      <>
        <p>{t.asks(call.tool?.owner ?? "")}</p>
        <pre className="plain">{indented(call.arguments)}</pre>
        <div className="cluster">
          {(["allow", "always", "deny"] as const).map((choice) => (
            <Button
              key={choice}
              kind={choice === "allow" ? "primary" : undefined}
              action={() => actions.decide(id, choice)}
            >
              {t[choice]}
            </Button>
          ))}
        </div>
      </>
    );
  }
  const generic = <Generic node={node} />;
  const place = placeOf(call.tool?.groupId);
  if (place && call.tool && !result?.isError) {
    return (
      <CustomCard
        place={place}
        name={call.tool.name}
        input={call.arguments}
        result={result?.render?.data}
        fallback={generic}
      />
    );
  }
  if (!result || result.isError || !call.tool) return generic;
  if (call.tool.groupId !== BUILT_IN)
    return <PluginCard tool={call.tool} input={call.arguments} result={result} fallback={generic} />;
  return (
    (result.render && RENDERERS[call.tool.name]?.[result.render.version]?.(result.render.data, actions)) ??
    generic
  );
}
