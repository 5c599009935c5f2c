import { gzipSync } from "node:zlib";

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
  plugins: [gzipped],
  build: {
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    cssTarget: ["chrome123", "firefox128", "safari18"],
    chunkSizeWarningLimit: 600,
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
