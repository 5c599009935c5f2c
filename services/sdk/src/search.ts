import type { operations } from "./generated/api.js";
import type { Transport } from "./transport.js";

type Searching<Id extends "searchExcerpts" | "searchNotes"> = (
  query?: operations[Id]["parameters"]["query"],
) => Promise<operations[Id]["responses"][200]["content"]["application/json"]>;

/** Each gives one page, and needs `materials:read`. */
export interface Search {
  excerpts: Searching<"searchExcerpts">;
  notes: Searching<"searchNotes">;
}

export function search(transport: Transport): Search {
  const { client } = transport;
  return {
    excerpts: (query) => transport.data(() => client.GET("/v1/excerpts", { params: { query } })),
    notes: (query) => transport.data(() => client.GET("/v1/notes/search", { params: { query } })),
  };
}
