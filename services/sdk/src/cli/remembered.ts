import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { type Address, setting } from "../address.js";
import { ExcerptaError } from "../errors.js";
import { Transport } from "../transport.js";
import type { Schemas } from "../types.js";

interface Memory {
  token?: string;
  /** Of the package that the user has agreed to run. */
  agreedSha256?: string;
}

export function sha256(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** What this user keeps about one plugin of one service, in a file that only they can read. */
export class Remembered {
  readonly #file: string;

  constructor(
    readonly address: Required<Address>,
    name: string,
  ) {
    const settings = setting("XDG_CONFIG_HOME") ?? setting("APPDATA") ?? join(homedir(), ".config");
    this.#file = join(settings, "excerpta-plugin", `${sha256(`${address.url} ${name}`).slice(0, 32)}.json`);
  }

  read(): Promise<Memory> {
    return readFile(this.#file, "utf8")
      .then(JSON.parse)
      .catch(() => ({}));
  }

  async keep(more: Memory): Promise<void> {
    await mkdir(dirname(this.#file), { recursive: true, mode: 0o700 });
    await writeFile(this.#file, JSON.stringify({ ...(await this.read()), ...more }), { mode: 0o600 });
  }

  /** With the kept token while that works, and otherwise with one from `obtain`. */
  async connect(
    obtain: () => Promise<string>,
  ): Promise<{ token: string; installation: Schemas["Installation"] }> {
    const tryToken = async (token: string) => {
      const transport = new Transport({ ...this.address, token });
      return { token, installation: await transport.data(() => transport.client.GET("/v1/installation")) };
    };
    const kept = (await this.read()).token;
    try {
      if (kept) return await tryToken(kept);
    } catch (error) {
      if (!(error instanceof ExcerptaError && error.status === 401)) throw error;
    }
    const token = await obtain();
    await this.keep({ token });
    return tryToken(token);
  }
}
