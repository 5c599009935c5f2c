import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { ToolFrame } from "../frame/ToolFrame";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Loading, Notice, Section } from "../ui/Page";
import type { Args } from "./fields";
import { statuses, t } from "./words";

export interface Trial {
  at: number;
  tool?: Schemas["InspectedTool"];
  args: Args;
  /** Absent while it runs. */
  run?: Schemas["ToolRun"];
}

export function saveFile(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function Outcome({ trial: { tool, args, run } }: { trial: Trial }): ReactNode {
  const json = run?.status === "success" && JSON.stringify(run.result, null, 2);
  const actions = run && (
    <>
      <span className={`badge ${json ? "good" : "bad"}`} role="status">
        {statuses[run.status]}
      </span>
      {json && (
        <Button
          kind="quiet"
          icon={Download}
          label={`${t.download} result.json`}
          onClick={() => saveFile("result.json", json)}
        />
      )}
    </>
  );
  return (
    <Section title={t.result} actions={actions}>
      {tool?.code && !run?.error && (
        <ToolFrame
          toolName={tool.details.name}
          code={tool.code}
          params={args}
          result={run?.result}
          fallback={null}
          explain={(cause) => <Notice warning>{t.cardFailed(cause)}</Notice>}
        />
      )}
      {!run && <Loading />}
      {run?.error && <p className="wrong plain">{run.error}</p>}
      {json && <Copyable label="JSON" text={json} />}
      {run && run.logs.length > 0 && (
        <Copyable
          label={t.logs}
          text={run.logs.map(({ level, message }) => `${level}: ${message}`).join("\n")}
        />
      )}
    </Section>
  );
}
