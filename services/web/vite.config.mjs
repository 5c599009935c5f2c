import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const RUNTIME = "virtual:frame/";

/** The sandboxed frame may load nothing. Its page has one script, and is sent the rest as text. */
const frame = {
  name: "frame",
  resolveId: (id) => (id.startsWith(RUNTIME) ? `\0${id}` : null),
  async load(id) {
    if (!id.startsWith(`\0${RUNTIME}`)) return null;
    const entry = `src/frame/${id.split("/")[1]}.ts`;
    const [{ output }] = await build({
      configFile: false,
      logLevel: "warn",
      define: { "process.env.NODE_ENV": '"production"' },
      build: { write: false, lib: { entry, formats: ["iife"], name: "runtime" } },
    });
    return `export default ${JSON.stringify(output[0].code)};`;
  },
  generateBundle() {
    const page = readFileSync("src/frame/page.html", "utf8");
    const hash = createHash("sha256")
      .update(/<script>(.*)<\/script>/s.exec(page)[1])
      .digest("base64");
    this.emitFile({ type: "asset", fileName: "frame.html", source: page.replace("SCRIPT_HASH", hash) });
  },
};

/** The service sends these as they are, so it never compresses. */
const gzipped = {
  name: "gzipped",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      for (const { fileName, code, source } of Object.values(bundle)) {
        if (!/\.(js|css)$/.test(fileName)) continue;
        this.emitFile({
          type: "asset",
          fileName: `${fileName}.gz`,
          source: gzipSync(code ?? source, { level: 9 }),
        });
      }
    },
  },
};

export default {
  base: "./",
  plugins: [frame, gzipped],
  build: {
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    cssTarget: ["chrome123", "firefox128", "safari18"],
    chunkSizeWarningLimit: 1600,
    license: { fileName: "assets/licenses.md" },
    rolldownOptions: {
      // "use client" means nothing where no server renders.
      checks: { moduleLevelDirective: false },
      output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
    },
  },
  server: {
    proxy: { "/v1": { target: process.env.EXCERPTA_URL ?? "http://127.0.0.1:8080", changeOrigin: false } },
  },
};
