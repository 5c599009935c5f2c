import { useMemo, useState } from "react";
import { ApiError, client } from "../api/client";
import { type Pages, refresh, usePages } from "../api/queries";
import { readEvents, useStream } from "../api/streams";
import { report } from "../ui/action";
import { inOrder, type Logged } from "./replay";

/** The pages of the history that were read, and all that has come since the first of them. */
export function useEvents(id: string): { events: Logged[]; pages: Pages<Logged> } {
  const pages = usePages("/v1/conversations/{id}/events", { path: { id } });
  const [start, setStart] = useState<number>();
  const [live, setLive] = useState<Logged[]>([]);
  if (start === undefined && pages.data) setStart(pages.data[0]?.number ?? 0);

  const listen = useMemo(() => {
    if (start === undefined) return;
    let after = start;
    return async (signal: AbortSignal) => {
      const params = { path: { id }, query: { after } };
      const { data, error } = await client.GET("/v1/conversations/{id}/stream", {
        params,
        parseAs: "stream",
        signal,
      });
      if (error && [404, 429].includes(error.status)) report(new ApiError(error));
      await readEvents(data, (news: Logged[]) => {
        after = news.at(-1)?.number ?? after;
        if (news.length > 0) setLive((earlier) => [...earlier, ...news]);
        if (news.some(({ event }) => event.type.startsWith("turn/")))
          refresh(/^\/v1\/conversations(\/\{id\})?$/);
      });
    };
  }, [id, start]);
  useStream(listen);
  return { events: useMemo(() => inOrder([...(pages.data ?? []), ...live]), [pages.data, live]), pages };
}
