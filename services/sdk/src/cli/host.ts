import { mkdtempSync, rmSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { ConnectOptions } from "../context.js";
import type { Plugin } from "../plugin.js";
import { Failure } from "./failure.js";

/** Runs a plugin in this process, until it has nothing left to do or a signal comes. */
export async function host(
  files: Record<string, Uint8Array>,
  main: string,
  options: ConnectOptions,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "excerpta-plugin-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, bytes] of Object.entries(files)) {
    const path = resolve(folder, name);
    if (!path.startsWith(folder + sep))
      throw new Failure(`The package's entry ${JSON.stringify(name)} leads out of it.`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, bytes);
  }
  const plugin: Partial<Plugin> | undefined =
    main in files ? (await import(pathToFileURL(join(folder, main)).href)).default : undefined;
  if (!plugin?.start)
    throw new Failure(`The package has no ${main} that exports a plugin. Its README may say how to run it.`);

  const { context, activated } = await plugin.start(options);
  const stop = (status?: number) => () => context.close().then(() => process.exit(status));
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const)
    process.once(signal, stop(128 + constants.signals[signal]));
  process.once("beforeExit", stop());
  await activated.catch((error: unknown) => {
    if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
  });
  if (!context.signal.aborted)
    await new Promise((resolve) => context.signal.addEventListener("abort", resolve));
  await context.close();
  if (context.signal.reason.name !== "AbortError") throw context.signal.reason;
}
