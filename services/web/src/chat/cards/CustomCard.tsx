import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import type { Schemas } from "../../api/client";
import { read } from "../../api/queries";
import { ToolFrame } from "../../frame/ToolFrame";
import { parsed } from "./Generic";

/** The group of a custom tool is named after its place. */
export const placeOf = (groupId?: string): Schemas["ToolPlace"] | undefined =>
  (["site", "workspace", "user"] as const).find((place) => place === groupId);

interface Props {
  place: Schemas["ToolPlace"];
  name: string;
  input: string;
  result: unknown;
  fallback: ReactNode;
}

/** The tool's own card, if it is still installed and has one. */
export function CustomCard({ place, name, input, result, fallback }: Props): ReactNode {
  const tool = useQuery(read("/v1/tools/{place}/{name}", { path: { place, name } }));
  const params = useMemo(() => parsed(input) ?? {}, [input]);
  const code = !tool.isError && tool.data?.code;
  return code ? <ToolFrame toolName={name} {...{ code, params, result, fallback }} /> : fallback;
}
