import { useQuery } from "@tanstack/react-query";
import { type ReactNode, Suspense, useMemo } from "react";
import type { Schemas } from "../../api/client";
import { list, read } from "../../api/queries";
import { Frame } from "../../frame/Frame";
import { useIsDark } from "../../shell/theme";
import { parsed } from "./Generic";

interface Props {
  tool: Schemas["CalledTool"];
  input: string;
  result: Schemas["ToolResult"];
  fallback: ReactNode;
}

/** The plugin's own card, if it has one for the tool and is enabled. */
export function PluginCard({ tool, input, result, fallback }: Props): ReactNode {
  const renderers = useQuery(list("/v1/tool-renderers")).data;
  const pluginId = renderers?.find(
    (it) => it.groupId === tool.groupId && it.toolName === tool.name,
  )?.pluginId;
  const module = useQuery({
    ...read("/v1/installations/{pluginId}/renderer", { path: { pluginId: pluginId ?? "" } }),
    enabled: !!pluginId,
  });
  const [source, isDark] = [module.isError ? undefined : module.data?.source, useIsDark()];
  const drawing = useMemo(() => {
    const { content, render } = result;
    const execution = { toolName: tool.name, content };
    return (
      source && {
        source,
        props: {
          execution,
          data: render?.data,
          dataVersion: render?.version,
          parsedInput: parsed(input) ?? {},
          isDark,
        },
      }
    );
  }, [source, tool.name, input, result, isDark]);
  if (!pluginId || !drawing) return fallback;
  return (
    <Suspense fallback={fallback}>
      <Frame
        key={source}
        kind="plugin"
        title={`${tool.owner}: ${tool.name}`}
        drawing={drawing}
        fallback={fallback}
      />
    </Suspense>
  );
}
