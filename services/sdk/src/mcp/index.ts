import { pathPart } from "../address.js";
import type { Transport } from "../transport.js";
import { keepOffering } from "./offering.js";
import type { Registration, ToolGroup } from "./types.js";

export interface Mcp {
  /** The group is offered, and keeps the process alive, until it is disposed of or the plugin stops. */
  register(group: ToolGroup): Registration;
}

export interface Chat {
  /** Has the manifest's `renderer` draw this tool's results. It stays on when the process ends. */
  registerToolRenderer(tool: { mcpId: string; toolName: string }): Registration;
}

function registration(ready: Promise<unknown>, dispose: () => Promise<void>): Registration {
  return Object.assign(
    ready.then(() => ({ dispose })),
    { dispose },
  );
}

export function mcp(
  transport: Transport,
  onClose: Set<() => Promise<unknown>>,
  warn: (message: string) => void,
): Mcp {
  const ids = new Set<string>();
  return {
    register(group) {
      const path = { key: pathPart("A group's id", group.id) };
      if (!group.tools === !group.transport)
        throw new TypeError("A group has either `tools` or `transport`.");
      if (group.tools?.some((tool) => typeof tool.execute !== "function"))
        throw new TypeError("Each tool needs an `execute`.");
      if (ids.has(group.id)) throw new TypeError(`The group ${group.id} is registered already.`);
      ids.add(group.id);

      const stop = new AbortController();
      const signal = AbortSignal.any([stop.signal, transport.lifetime.signal]);
      const { ready, ended } = keepOffering(transport, group, signal, warn);
      const release = (): boolean => onClose.delete(dispose) && ids.delete(group.id);
      async function dispose(): Promise<void> {
        stop.abort();
        const isStillOurs = (await ended) === "stopped";
        if (isStillOurs && onClose.has(dispose) && !transport.lifetime.signal.aborted) {
          await transport
            .data(() => transport.client.DELETE("/v1/mcp/groups/{key}", { params: { path } }))
            .finally(release);
        }
        release();
      }
      onClose.add(dispose);
      ended.then((ending) => ending === "stopped" || release());
      return registration(ready, dispose);
    },
  };
}

export function chat(transport: Transport): Chat {
  const { client } = transport;
  const route = "/v1/mcp/groups/{key}/renderers/{toolName}";
  return {
    registerToolRenderer({ mcpId, toolName }) {
      const params = {
        path: { key: pathPart("`mcpId`", mcpId), toolName: pathPart("`toolName`", toolName) },
      };
      const ready = transport.data(() => client.PUT(route, { params }));
      return registration(ready, async () => {
        await ready;
        if (!transport.lifetime.signal.aborted) await transport.data(() => client.DELETE(route, { params }));
      });
    },
  };
}
