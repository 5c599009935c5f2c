import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/client";
import { read } from "../api/queries";
import { DAY } from "../language/format";
import { sourceName } from "../library/links";
import { recall, remember } from "../preferences";
import { Button, LinkButton } from "../ui/Button";
import { Notice } from "../ui/Page";
import { t } from "./words";

type Sync = Schemas["Sync"];
const LATEST = 20;

/** What a member did, or has undone, needs no warning. */
export const isAlarming = (sync: Sync): boolean => sync.massRemoval && !sync.undoneBy && !sync.undoes;

export function MassRemoval({ sync, actions }: { sync: Sync; actions?: ReactNode }): ReactNode {
  const [worst] = sync.sources;
  return (
    worst && (
      <Notice warning actions={actions}>
        {t.warning(sync.label, sourceName(worst), worst.lost, worst.liveBefore)}
      </Notice>
    )
  );
}

/** For the library, where a reader would miss their excerpts. */
export function MassRemovalAlert(): ReactNode {
  const [seen, setSeen] = useState(recall("dismissedSyncs")?.split(" ") ?? []);
  const latest = useQuery(read("/v1/syncs", { query: { massRemoval: true, limit: LATEST } })).data?.items;
  const sync = latest?.find((it) => isAlarming(it) && !seen.includes(it.id));
  if (!sync || sync.syncedAt < Date.now() - 7 * DAY) return null;
  const dismiss = (): void => {
    const ids = [...seen, sync.id].slice(-5 * LATEST);
    remember("dismissedSyncs", ids.join(" "));
    setSeen(ids);
  };
  const actions = (
    <>
      <LinkButton to={`/history/${sync.id}`}>{t.look}</LinkButton>
      <Button kind="quiet" onClick={dismiss}>
        {t.dismiss}
      </Button>
    </>
  );
  return <MassRemoval sync={sync} actions={actions} />;
}
