import { readdir, readFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { ExcerptaError, type Excerpts } from "@excerpta/sdk";
import { highlightsIn } from "./highlights";

export class Folder {
  /** What was last sent for each source, so that watching sends only what changed. */
  readonly #sent = new Map<string, string>();
  readonly #prefix: string;

  constructor(
    readonly path: string,
    readonly excerpts: Excerpts,
  ) {
    this.#prefix = `${basename(path)}/`;
  }

  async sync(): Promise<void> {
    const files = await markdownFiles(this.path);
    // A drive that is not mounted looks like this, and must not empty the library.
    if (files.length === 0)
      return console.warn(`There is no Markdown in ${this.path}, so nothing was changed.`);

    const stored = (await this.excerpts.sources()).filter(
      ({ key, count }) => key.startsWith(this.#prefix) && count > 0,
    );
    const unseen = new Set(stored.map(({ key }) => key));
    for (const file of files) {
      const isStored = unseen.delete(this.#prefix + file);
      await this.#syncFile(file, isStored).catch((error: Error) => {
        if (!concernsOneFile(error)) throw error;
        console.warn(`${file} was passed over: ${error.message}`);
      });
    }
    for (const key of unseen) {
      this.#sent.delete(key);
      console.log(`${key}: ${(await this.excerpts.replace({ key }, [])).deleted} removed`);
    }
  }

  async #syncFile(file: string, isStored: boolean): Promise<void> {
    const key = this.#prefix + file;
    const { title = basename(file, extname(file)), items } = highlightsIn(
      key,
      await readText(join(this.path, file)),
    );
    const content = JSON.stringify([title, items]);
    if (this.#sent.get(key) === content || (items.length === 0 && !isStored)) return;
    const { inserted, updated, deleted, syncId } = await this.excerpts.replace({ key, title }, items);
    this.#sent.set(key, content);
    if (syncId) console.log(`${key}: ${inserted} new, ${updated} changed, ${deleted} removed`);
  }
}

function concernsOneFile(error: Error): boolean {
  if (!(error instanceof ExcerptaError)) return error.name !== "AbortError";
  return ["validation_failed", "invalid_parameter", "source_erased"].includes(error.code);
}

async function readText(path: string): Promise<string> {
  const bytes = await readFile(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("save it as UTF-8.");
  }
}

export function isPassedOver(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

/** Their paths within the folder, with `/` on every system. */
async function markdownFiles(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (isPassedOver(entry.name)) continue;
    if (entry.isDirectory()) {
      for (const file of await markdownFiles(join(folder, entry.name))) files.push(`${entry.name}/${file}`);
    } else if (/\.(md|markdown)$/i.test(entry.name)) {
      files.push(entry.name);
    }
  }
  return files;
}
