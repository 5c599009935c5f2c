// Writes what the SDK takes from the spec: the API's types, and the schema that a manifest is checked by.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";

const spec = new URL("../../openapi/openapi.json", import.meta.url);
const folder = new URL("src/generated/", import.meta.url);
const { schemas } = JSON.parse(await readFile(spec, "utf8")).components;

const inline = (_, value) => (value?.$ref ? schemas[value.$ref.split("/").pop()] : value);
const manifest = JSON.stringify(schemas.PackageManifest, inline);

await mkdir(folder, { recursive: true });
await writeFile(new URL("api.ts", folder), astToString(await openapiTS(spec)));
await writeFile(new URL("manifest.ts", folder), `export const manifestSchema = ${manifest};\n`);
