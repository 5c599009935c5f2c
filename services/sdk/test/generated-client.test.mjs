import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { installed, url } from "./service.mjs";

test("the generated client syncs, and makes a card of each type", async () => {
  const entryPoints = [fileURLToPath(new URL("generated-client.ts", import.meta.url))];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
  });
  const { exercise } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  await exercise(url, (await installed(["flashcards:write"])).token);
});
