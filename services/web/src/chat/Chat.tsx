import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import { Markdown } from "../notes/Markdown";
import { explain } from "../ui/Failure";
import { Notice } from "../ui/Page";
import { CallCard } from "./cards/CallCard";
import type { Actions } from "./cards/renderers";
import { type Node, type Replay, withCitations } from "./replay";
import { endings, t } from "./words";

export function Chat({ replayed, actions }: { replayed: Replay; actions: Actions }): ReactNode {
  const { nodes, waiting, isRunning } = replayed;
  const isAsking = nodes.some(([, node]) => node.kind === "call" && node.status === "asking");
  return (
    <>
      <ol className="stack" aria-label={t.chat}>
        {nodes.map(([id, node]) => (
          <li key={id}>
            <NodeView id={id} node={node} actions={actions} />
          </li>
        ))}
      </ol>
      <p className="muted cluster" role="status">
        {isRunning && !isAsking && (
          <>
            <span className="spinner" /> {t.answering}
          </>
        )}
      </p>
      {waiting.map(({ nodeId, text, mode }) => (
        <p key={nodeId} className="said waiting plain" dir="auto">
          {text}
          <small className="muted">{mode === "steer" ? t.steering : t.queued}</small>
        </p>
      ))}
    </>
  );
}

function NodeView({ id, node, actions }: { id: number; node: Node; actions: Actions }): ReactNode {
  switch (node.kind) {
    case "user":
      return (
        <p className="said plain" dir="auto">
          {node.text}
        </p>
      );
    case "answer":
      return <Markdown text={withCitations(node.text, node.cites)} />;
    case "call":
      return <CallCard id={id} node={node} actions={actions} />;
    case "end":
      return <Notice warning={node.end.reason !== "cancelled"}>{endingOf(node.end)}</Notice>;
  }
}

export function endingOf({ reason, code, detail }: Extract<Node, { kind: "end" }>["end"]): string {
  return code ? explain(new ApiError({ status: 0, code, detail: detail ?? "" })) : endings[reason];
}
