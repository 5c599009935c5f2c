import { existsSync, watch } from "node:fs";
import { resolve } from "node:path";
import { definePlugin, type PluginContext } from "@excerpta/sdk";
import { Folder } from "./folder";

/** An editor saves in several steps. */
const SETTLING_MS = 300;

export default definePlugin({
  id: "markdown-highlights",
  create: () => ({
    async activate(context): Promise<void> {
      const path = context.args.find((argument) => argument !== "--watch");
      if (!path || !existsSync(path)) {
        console.error("Give a folder that exists, and --watch to keep watching it.");
        process.exitCode = 1;
        return;
      }
      context.excerpts.register({ label: "Markdown highlights" });
      const folder = new Folder(resolve(path), context.excerpts);
      const first = folder.sync();
      if (context.args.includes("--watch")) keepSyncing(folder, first, context);
      await first;
    },
  }),
});

function keepSyncing(folder: Folder, first: Promise<void>, context: PluginContext): void {
  let last = first;
  let timer: NodeJS.Timeout | undefined;
  const syncAgain = (): void => {
    last = last.then(() => folder.sync()).catch((error: Error) => console.error(error.message));
  };
  watch(folder.path, { recursive: true, signal: context.signal }, () => {
    clearTimeout(timer);
    timer = setTimeout(syncAgain, SETTLING_MS);
  });
  context.register({ dispose: () => clearTimeout(timer) });
}
