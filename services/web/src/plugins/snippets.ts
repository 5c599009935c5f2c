// Commands to paste into a shell.

import type { Schemas } from "../api/client";
import { tokens } from "./words";

/** Whatever it holds stays one word. */
const quoted = (text: string): string =>
  /^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export const runCommand = (url: string, pluginId: string): string =>
  `excerpta-plugin run ${quoted(pluginId)} --url ${quoted(url)}`;

export function tokenSnippet(
  url: string,
  plugin: Schemas["Installation"],
  token: string,
  hasSynced: boolean,
): string {
  const exports = `export EXCERPTA_URL=${quoted(url)}\nexport EXCERPTA_TOKEN=${token}\n`;
  if (plugin.origin === "catalog") return `${exports}excerpta-plugin run ${quoted(plugin.pluginId)}\n`;
  // Registering again would replace the label and the link that the plugin chose.
  if (hasSynced)
    return `${exports}curl "$EXCERPTA_URL/v1/sources" -H "Authorization: Bearer $EXCERPTA_TOKEN"\n`;
  const send = (method: string, path: string, body: object): string =>
    `curl -X ${method} "$EXCERPTA_URL${path}" -H "Authorization: Bearer $EXCERPTA_TOKEN" \\\n  -d ${quoted(JSON.stringify(body))}\n`;
  const first = {
    title: tokens.sampleSource,
    upsert: [{ externalId: "excerpta-sample", quote: tokens.sampleQuote }],
  };
  return (
    exports +
    send("PUT", "/v1/provider", { label: plugin.name }) +
    send("PATCH", "/v1/sources/excerpta-sample", first)
  );
}

export const publishingSnippet = (url: string, token: string): string =>
  `export EXCERPTA_PUBLISHING_TOKEN=${token}\nexcerpta-plugin publish --url ${quoted(url)}\n`;
