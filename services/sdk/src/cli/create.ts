import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Failure } from "./failure.js";
import { checked } from "./manifest.js";

const SDK = fileURLToPath(new URL("../..", import.meta.url));
const NAMED = ["manifest.json", "README.md", "src/index.ts"];

export async function create(id: string): Promise<void> {
  checked({ id, name: id.slice(0, 100), version: "0.1.0", description: id });
  if (existsSync(id)) throw new Failure(`${id} exists already.`);
  await cp(join(SDK, "template"), id, { recursive: true });
  // npm leaves a file of this name out of a package.
  await rename(join(id, "gitignore"), join(id, ".gitignore"));
  for (const file of NAMED.map((name) => join(id, name))) {
    await writeFile(file, (await readFile(file, "utf8")).replaceAll("example.plugin", id));
  }
  await vendorSdk(resolve(id, "vendor"));
  console.log(`Next:\n  cd ${id}\n  npm install\n  npx excerpta-plugin dev`);
}

/** The SDK is in no registry, so the plugin keeps a copy, which its release workflow can install too. */
async function vendorSdk(folder: string): Promise<void> {
  await mkdir(folder);
  // Windows runs npm only through a shell, which is why no path is an argument.
  const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--silent"], {
    cwd: SDK,
    env: { ...process.env, npm_config_pack_destination: folder },
    shell: process.platform === "win32",
    encoding: "utf8",
  });
  await rename(join(folder, packed.trim()), join(folder, "excerpta-sdk.tgz"));
}
