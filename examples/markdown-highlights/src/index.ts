import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { definePlugin, type PluginContext } from "@excerpta/sdk";
import { watch } from "chokidar";
import { Folder, isPassedOver } from "./folder";

/** An editor saves in several steps. */
const SETTLING_MS = 300;

export default definePlugin({
  id: "markdown-highlights",
  create: () => ({
    async activate(context): Promise<void> {
      const path = context.args.find((argument) => argument !== "--watch");
      if (!path || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
        console.error("Give a folder that exists, and --watch to keep watching it.");
        process.exitCode = 1;
        return;
      }
      context.excerpts.register({ label: "Markdown highlights" });
      const folder = new Folder(resolve(path), context.excerpts);
      await folder.sync();
      console.log(`Finished with ${folder.path}.`);
      if (context.args.includes("--watch")) keepSyncing(folder, context);
    },
  }),
});

function keepSyncing(folder: Folder, context: PluginContext): void {
  let last = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const syncAgain = (): void => {
    last = last.then(() => folder.sync()).catch((error: Error) => console.error(error.message));
  };
  const ignored = (path: string): boolean => path !== folder.path && isPassedOver(basename(path));
  // It reports what is there at first too, so an edit made during the first sync is not missed.
  const watcher = watch(folder.path, { ignored, followSymlinks: false }).on("all", () => {
    clearTimeout(timer);
    timer = setTimeout(syncAgain, SETTLING_MS);
  });
  context.register({ dispose: () => watcher.close() });
  context.register({ dispose: () => clearTimeout(timer) });
}
