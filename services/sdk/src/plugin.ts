import { type ConnectOptions, connect, type PluginContext } from "./context.js";

declare global {
  /** From the manifest, in code that `excerpta-plugin` builds. */
  const __PLUGIN_META__: { id: string; name: string; version: string };
}

export interface PluginInstance {
  /** Work that goes on after it returns should end when `context.signal` aborts. */
  activate(context: PluginContext): unknown;
  deactivate?(): unknown;
}

export interface PluginDefinition {
  /** As in its manifest. */
  id: string;
  name?: string;
  version?: string;
  /** Called for each run. */
  create(): PluginInstance;
}

export interface Plugin extends PluginDefinition {
  /** Connects and activates it. */
  start(options?: ConnectOptions): Promise<RunningPlugin>;
}

export interface RunningPlugin {
  context: PluginContext;
  /** Settles when `activate` does. If that throws, the plugin has stopped. */
  activated: Promise<void>;
}

export function definePlugin(definition: PluginDefinition): Plugin {
  return {
    ...definition,
    async start(options) {
      const context = await connect(options);
      // A replace under another plugin's token would overwrite that plugin's sources.
      if (context.pluginId !== definition.id) {
        throw new TypeError(
          `This token is for the plugin ${context.pluginId}, and not for ${definition.id}.`,
        );
      }
      const instance = definition.create();
      context.register({ dispose: () => instance.deactivate?.() });
      const activate = async (): Promise<void> => {
        try {
          await instance.activate(context);
        } catch (error) {
          await context.close();
          throw error;
        }
      };
      return { context, activated: activate() };
    },
  };
}
