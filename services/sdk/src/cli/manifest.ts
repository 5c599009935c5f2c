import { readFile } from "node:fs/promises";
import { Validator } from "@cfworker/json-schema";
import { manifestSchema } from "../generated/manifest.js";
import type { Schemas } from "../types.js";
import { Failure } from "./failure.js";

export type Manifest = Schemas["PackageManifest"] & { main?: string };

/** What a package runs, unless its manifest has a `main`. */
export const MAIN = "index.mjs";

const FIELDS = [
  ...manifestSchema.allOf.flatMap(({ properties }) => Object.keys(properties)),
  "main",
  "$schema",
];

export function parseManifest(bytes: Uint8Array): Manifest {
  let manifest: unknown;
  try {
    manifest = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new Failure(`manifest.json must be JSON, saved as UTF-8: ${(error as Error).message}`);
  }
  return checked(manifest);
}

export function checked(manifest: unknown): Manifest {
  const { errors } = new Validator(manifestSchema as object, "2020-12", false).validate(manifest);
  // The others only say that one of these was found inside them.
  const causes = errors.filter(({ keyword }) => !["allOf", "oneOf", "properties", "items"].includes(keyword));
  const lines = causes.map(
    ({ instanceLocation, error }) => `manifest.json${instanceLocation.slice(1)}: ${error}`,
  );
  if (errors.length > 0) throw new Failure([...new Set(lines)].join("\n"));
  return manifest as Manifest;
}

export async function readManifest(): Promise<Manifest> {
  const bytes = await readFile("manifest.json").catch(() => {
    throw new Failure("There is no manifest.json here. Go to the plugin's folder, or start one with `new`.");
  });
  const manifest = parseManifest(bytes);
  const ignored = Object.keys(manifest).filter((field) => !FIELDS.includes(field));
  if (ignored.length > 0) console.warn(`manifest.json: Excerpta ignores ${ignored.join(", ")}.`);
  return manifest;
}
