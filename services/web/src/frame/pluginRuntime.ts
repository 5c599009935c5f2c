// Draws with a plugin's module: its export that is named after the tool, or else the default one.

import { drawWith, type Renderer, requiring } from "./draw";

drawWith(async ({ source, props: { execution } }) => {
  const module = { exports: {} as Record<string, Renderer> };
  new Function("module", "exports", "require", source)(module, module.exports, requiring());
  return module.exports[
    Object.hasOwn(module.exports, execution.toolName) ? execution.toolName : "default"
  ] as Renderer;
});
