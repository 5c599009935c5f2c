import type { Client } from "openapi-fetch";
import { setting } from "./address.js";
import { type Excerpts, excerpts } from "./excerpts.js";
import { type Flashcards, flashcards } from "./flashcards.js";
import type { paths } from "./generated/api.js";
import { type Materials, materials } from "./materials.js";
import { type Chat, chat, type Mcp, mcp } from "./mcp/index.js";
import { type Search, search } from "./search.js";
import { type PluginStorage, storage } from "./storage.js";
import { Transport, type TransportOptions } from "./transport.js";
import type { Schemas } from "./types.js";

export interface ConnectOptions extends TransportOptions {
  /** A plugin's token. In Node the default is `EXCERPTA_TOKEN`. */
  token?: string;
  /** What the user typed after the command that runs the plugin. */
  args?: string[];
  /** The default is `console.warn`. */
  onWarning?: (message: string) => void;
}

export interface PluginContext {
  pluginId: string;
  workspaceId: string;
  /** What the user had granted when it connected. */
  permissions: Schemas["Permission"][];
  args: string[];
  excerpts: Excerpts;
  materials: Materials;
  search: Search;
  flashcards: Flashcards;
  storage: PluginStorage;
  mcp: Mcp;
  chat: Chat;
  /** Aborts when the plugin stops, or a call finds that it is disabled or that its token is dead. */
  signal: AbortSignal;
  /** The generated client with the token, for the rest of the API. It does not retry. */
  api: Client<paths>;
  /** For other servers. It carries no token, and is broken off when the plugin stops. */
  fetch: typeof fetch;
  /** Has something of your own disposed of when the plugin stops, the latest first. */
  register(disposable: { dispose(): unknown }): void;
  /** Stops the plugin, and breaks off the calls under way. */
  close(): Promise<void>;
}

export async function connect(options: ConnectOptions = {}): Promise<PluginContext> {
  const { token = setting("EXCERPTA_TOKEN"), args = [], onWarning = console.warn } = options;
  if (!token)
    throw new TypeError("Give a plugin's token as `token` or EXCERPTA_TOKEN. `authorize` gets one.");
  const transport = new Transport({ ...options, token });
  const me = await transport.data(() => transport.client.GET("/v1/me"));
  if (!("pluginId" in me)) throw new TypeError("This is a user's token. A plugin needs one of its own.");

  const { signal } = transport.lifetime;
  const onClose = new Set<() => Promise<unknown>>();
  const disposables: { dispose(): unknown }[] = [];
  const disposed = new Promise<void>((resolve) => {
    signal.addEventListener("abort", async () => {
      for (const disposable of disposables.reverse()) {
        await (async () => disposable.dispose())().catch((error) => onWarning(`Disposing failed: ${error}`));
      }
      resolve();
    });
  });
  return {
    pluginId: me.pluginId,
    workspaceId: me.workspace.id,
    permissions: me.permissions,
    args,
    excerpts: excerpts(transport, onWarning),
    materials: materials(transport),
    search: search(transport),
    flashcards: flashcards(transport, onClose),
    storage: storage(transport),
    mcp: mcp(transport, onClose, onWarning),
    chat: chat(transport),
    signal,
    api: transport.client,
    fetch: (input, init) => {
      const request = new Request(input, init);
      return fetch(request, { signal: AbortSignal.any([signal, request.signal]) });
    },
    register: (disposable) => void (signal.aborted ? disposable.dispose() : disposables.push(disposable)),
    async close() {
      await Promise.allSettled([...onClose].map((undo) => undo()));
      transport.lifetime.abort();
      await disposed;
    },
  };
}
