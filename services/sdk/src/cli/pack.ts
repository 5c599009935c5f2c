import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { zipSync } from "fflate";
import { Failure } from "./failure.js";
import { MAIN, type Manifest, readManifest } from "./manifest.js";

const ENTRIES = ["src/index.ts", "src/index.js", "src/index.mjs"];
const RENDERER = "renderer.js";
/** Nothing else is packed, so that no secret goes out by accident. */
const PACKED_AS_THEY_ARE = /^(manifest\.json|readme\.md|changelog\.md|licen[cs]e(\.md|\.txt)?)$/i;
/** A fixed time makes the same files give the same bytes. ZIP keeps it in local time. */
const PACKED_AT = new Date(2020, 0, 1);

/** The plugin and all that it imports, as one module. A source map names the author's folders. */
export async function bundle(
  { id, name, version }: Manifest,
  { withSourceMap = false } = {},
): Promise<Uint8Array> {
  const entry = ENTRIES.find(existsSync);
  if (!entry) throw new Failure(`The plugin's code must start in ${ENTRIES.join(" or ")}.`);
  const { build } = await import("esbuild");
  const built = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    metafile: true,
    ...(withSourceMap && { sourcemap: "inline", sourceRoot: `${pathToFileURL(".").href}/` }),
    platform: "node",
    format: "esm",
    target: "node20",
    define: { __PLUGIN_META__: JSON.stringify({ id, name, version }) },
    // Dependencies in CommonJS expect it.
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  }).catch(() => {
    throw new Failure("The plugin does not build.");
  });
  const [output] = built.outputFiles;
  if (!output || !Object.values(built.metafile.outputs)[0]?.exports.includes("default")) {
    throw new Failure(`${entry} must have \`export default definePlugin(…)\`.`);
  }
  return output.contents;
}

/** For the sandboxed frame, which brings React. */
export async function bundleRenderer(entry: string): Promise<string> {
  const { build } = await import("esbuild");
  const built = await build({
    entryPoints: [resolve(entry)],
    bundle: true,
    write: false,
    format: "cjs",
    jsx: "automatic",
    target: "es2023",
    external: ["react", "react/jsx-runtime"],
    define: { "process.env.NODE_ENV": '"production"' },
  }).catch(() => {
    throw new Failure(`The manifest's renderer, ${entry}, does not build.`);
  });
  return built.outputFiles[0]?.text ?? "";
}

export async function check(): Promise<{ manifest: Manifest; files: Record<string, Uint8Array> }> {
  const manifest = await readManifest();
  const names = (await readdir(".")).filter((name) => PACKED_AS_THEY_ARE.test(name)).sort();
  if (!names.some((name) => name.toLowerCase() === "readme.md"))
    throw new Failure("A plugin needs a README.md.");
  if (!/^[\w-][\w.-]*\.mjs$/.test(manifest.main ?? MAIN)) {
    throw new Failure(`manifest.json/main: leave it out, or make it a name such as ${MAIN}.`);
  }
  const files = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(name)])),
  );
  if (manifest.renderer) {
    files[RENDERER] = Buffer.from(await bundleRenderer(manifest.renderer));
    files["manifest.json"] = Buffer.from(JSON.stringify({ ...manifest, renderer: RENDERER }, null, 2));
  }
  return { manifest, files: { ...files, [manifest.main ?? MAIN]: await bundle(manifest) } };
}

/** Gives the file's name. */
export async function pack(): Promise<string> {
  const { manifest, files } = await check();
  const name = `${manifest.id}-${manifest.version}.zip`;
  await writeFile(name, zipSync(files, { mtime: PACKED_AT }));
  return name;
}
