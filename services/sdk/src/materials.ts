import { pathPart } from "./address.js";
import type { Transport } from "./transport.js";
import type { Schemas } from "./types.js";

export interface MaterialAction {
  id: string;
  label: string;
  /** Run again, it gives what it made the first time. */
  run(options?: Schemas["ActionOptions"]): Promise<Schemas["ActionResult"]>;
}

export interface Materials {
  /** What this plugin may do with an excerpt, whose `ref` comes from `excerpts.items`. */
  actions(ref: string): Promise<MaterialAction[]>;
}

export function materials(transport: Transport): Materials {
  const { client } = transport;
  return {
    async actions(ref) {
      const path = { ref: pathPart("A ref", ref) };
      const actions = await transport.all(() =>
        client.GET("/v1/materials/{ref}/actions", { params: { path } }),
      );
      return actions.map(({ id, label }) => ({
        id,
        label,
        // Picked by name, because a click handler is given an event.
        run: ({ title, deckId } = {}) =>
          transport.send({ title, deckId }, (body) =>
            client.POST("/v1/materials/{ref}/actions/{id}", { params: { path: { ...path, id } }, ...body }),
          ),
      }));
    },
  };
}
