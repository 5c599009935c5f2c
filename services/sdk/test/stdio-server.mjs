// An MCP server on standard input and output, built with the official SDK.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const tree = z.lazy(() => z.object({ branches: z.array(tree) }));

serveStdio(() => {
  const server = new McpServer({ name: "test", version: "1" });
  server.registerTool("describe", {}, () =>
    text({ env: process.env, args: process.argv.slice(2), pid: process.pid }),
  );
  server.registerTool("crash", {}, () => process.exit(3));
  server.registerTool("recursive", { inputSchema: z.object({ tree }) }, () => text(1));
  server.registerTool(
    "hang",
    { inputSchema: z.object({ file: z.string() }) },
    async ({ file }, { mcpReq }) => {
      writeFileSync(file, "started");
      await once(mcpReq.signal, "abort");
      writeFileSync(file, "cancelled");
      return text(null);
    },
  );
  return server;
});
