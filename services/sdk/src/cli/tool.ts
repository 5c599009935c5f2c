import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { Address } from "../address.js";
import { Transport } from "../transport.js";
import type { Schemas } from "../types.js";
import { Failure, required, service } from "./failure.js";

/** The sandbox and the frame have them. */
const SUPPLIED = [
  "@excerpta/tools",
  "@/lib/custom-tool-sdk",
  "@/lib/tauri-fetch",
  "zod",
  "react",
  "recharts",
];
const OTHER_DEPENDENCIES = ["devDependencies", "optionalDependencies", "peerDependencies", "workspaces"];

/** Gives its entry. */
async function checkPackage(): Promise<string> {
  const fields = await readFile("package.json", "utf8")
    .then((text) => JSON.parse(text.replace(/^\uFEFF/, "")))
    .catch((error) => {
      throw new Failure(`A packaged tool needs a package.json: ${error.message}`);
    });
  const refused = ["scripts", ...OTHER_DEPENDENCIES].find(
    (name) => Object.keys(fields[name] ?? {}).length > 0,
  );
  if (refused) throw new Failure(`package.json/${refused}: a tool may have only \`dependencies\`.`);
  if (!existsSync("package-lock.json"))
    throw new Failure(
      "A packaged tool needs a package-lock.json. `npm install --ignore-scripts` writes one.",
    );
  // `npm init` names a `main` that is not there.
  const entry = existsSync(fields.main ?? "") ? fields.main : "tool.tsx";
  if (!existsSync(entry))
    throw new Failure(`The tool's entry, ${entry}, is missing. \`main\` names another.`);
  return entry;
}

/** The tool in this folder and its dependencies, as one file. */
async function bundleTool(): Promise<string> {
  const entry = await checkPackage();
  const options = {
    stdio: ["ignore", "ignore", "inherit"] as ["ignore", "ignore", "inherit"],
    shell: process.platform === "win32",
  };
  if (spawnSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], options).status !== 0)
    throw new Failure("`npm ci` failed.");
  const { build } = await import("esbuild");
  const built = await build({
    entryPoints: [resolve(entry)],
    bundle: true,
    write: false,
    format: "esm",
    jsx: "automatic",
    target: "es2023",
    charset: "utf8",
    external: SUPPLIED,
    define: { "process.env.NODE_ENV": '"production"' },
  }).catch(() => {
    throw new Failure("The tool does not build.");
  });
  return built.outputFiles[0]?.text ?? "";
}

/** Gives the file's name. */
export async function packTool(): Promise<string> {
  const name = `${basename(resolve("."))}.bundle.mjs`;
  await writeFile(name, await bundleTool());
  return name;
}

export async function installTool(address: Address, forWorkspace: boolean, grant: string[]): Promise<void> {
  const user = new Transport({
    ...service(address),
    token: required("EXCERPTA_USER_TOKEN", "your token as a user"),
  });
  const tool: Schemas["NewCustomTool"] = {
    source: await bundleTool(),
    place: forWorkspace ? "workspace" : "user",
    grant: grant.flatMap((names) => names.split(",")) as Schemas["ToolPermission"][],
  };
  const { details, granted } = await user.send(tool, (body) => user.client.POST("/v1/tools", body));
  const lacking = details.permissions.filter((permission) => !granted.includes(permission));
  console.log(`${details.name} is installed.`);
  if (lacking.length > 0) console.log(`It asks for more. To allow that, add --grant ${lacking.join(",")}`);
}
