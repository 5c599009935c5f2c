// What the chat shows, as a pure function of the events at hand. They may begin anywhere in the log.

import type { Schemas } from "../api/client";

export type Logged = Schemas["LoggedEvent"];
type Event<Type> = Extract<Logged["event"], { type: Type }>;

export interface CallNode {
  kind: "call";
  call: Schemas["ToolCall"];
  /** Absent once it has its result. */
  status?: Schemas["CallStatus"];
  decision?: Schemas["CallDecision"];
  result?: Schemas["ToolResult"];
}

export type Node =
  | { kind: "user"; text: string }
  | { kind: "answer"; text: string; cites: string[] }
  | { kind: "end"; end: Event<"turn/end"> }
  | CallNode;

export interface Replay {
  /** With their ids, in order. */
  nodes: [number, Node][];
  waiting: Event<"user/queued">[];
  isRunning: boolean;
}

/** Each once, the oldest first. */
export function inOrder(events: Logged[]): Logged[] {
  return [...new Map(events.map((it) => [it.number, it])).values()].sort((a, b) => a.number - b.number);
}

export function replay(events: Logged[]): Replay {
  const [nodes, waiting] = [new Map<number, Node>(), new Map<number, Event<"user/queued">>()];
  for (const { number, event } of events) {
    const earlier = nodes.get(event.nodeId);
    const call = earlier?.kind === "call" ? earlier : undefined;
    switch (event.type) {
      case "user/queued":
        waiting.set(event.nodeId, event);
        break;
      case "user/message":
        waiting.delete(event.queuedAs ?? 0);
        nodes.set(event.nodeId, { kind: "user", text: event.text });
        break;
      case "assistant/delta":
        nodes.set(event.nodeId, {
          kind: "answer",
          text: (earlier?.kind === "answer" ? earlier.text : "") + event.text,
          cites: [],
        });
        break;
      case "assistant/message":
        nodes.set(event.nodeId, { kind: "answer", text: event.text, cites: event.cites });
        break;
      case "tool/call":
        nodes.set(event.nodeId, { ...call, kind: "call", call: event.call, status: event.status });
        break;
      case "tool/decision":
        if (call) nodes.set(event.nodeId, { ...call, decision: event.decision });
        break;
      case "tool/result":
        nodes.set(event.nodeId, {
          kind: "call",
          call: event.call,
          decision: call?.decision,
          result: event.result,
        });
        break;
      case "turn/end":
        if (event.reason !== "completed") nodes.set(number, { kind: "end", end: event });
    }
  }
  const isRunning = events.length > 0 && events.at(-1)?.event.type !== "turn/end";
  return { nodes: [...nodes].sort(([a], [b]) => a - b), waiting: [...waiting.values()], isRunning };
}

/** Markdown in which each citation is a numbered link. One that names no excerpt is dropped, as is one half written. */
export function withCitations(text: string, cites: string[]): string {
  const numbered: string[] = [];
  const link = (cited: string): string => {
    if (!cites.includes(cited)) return "";
    if (!numbered.includes(cited)) numbered.push(cited);
    return `\u2060[${numbered.indexOf(cited) + 1}](excerpt:${cited})`;
  };
  return text.replace(/\[\[([\da-f-]{0,36}|[\da-f-]{36}\])$/, "").replace(
    / ?\[\[[^[\]]*\]\]/g,
    (citation) =>
      citation
        .match(/[\da-f-]{36}/g)
        ?.map(link)
        .join("") ?? citation,
  );
}
