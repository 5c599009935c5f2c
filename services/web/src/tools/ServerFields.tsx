import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Input, TextArea } from "../ui/Form";
import { t } from "./words";

/** `prefix` is where the server stands in the request. */
export function ServerFields({
  prefix = "",
  group,
}: {
  prefix?: string;
  group?: Schemas["ToolGroup"];
}): ReactNode {
  return (
    <>
      <Input
        name={`${prefix}url`}
        label={t.url}
        inputMode="url"
        placeholder="https://mcp.example.com/mcp"
        defaultValue={group?.url ?? ""}
        required
      />
      <TextArea
        name={`${prefix}headers`}
        label={t.headers}
        hint={group?.hasHeaders ? t.headersAgain : t.headersHint}
        placeholder="Authorization: Bearer …"
        autoComplete="off"
        spellCheck={false}
      />
    </>
  );
}

export function serverIn(typed: (name: string) => string, prefix = ""): Schemas["ToolServer"] {
  const lines = typed(`${prefix}headers`)
    .split("\n")
    .filter((line) => line.trim());
  // A line with no colon gets an empty name, which the service refuses.
  const header = (line: string): string[] => /^\s*(.*?)\s*[:：]\s*(.*?)\s*$/.exec(line)?.slice(1) ?? ["", ""];
  return { url: typed(`${prefix}url`).trim(), headers: Object.fromEntries(lines.map(header)) };
}
