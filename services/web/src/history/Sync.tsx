import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { dotted, moment } from "../language/format";
import { sourceName } from "../library/links";
import { useMe } from "../shell/session";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { t } from "./words";

type Sync = Schemas["Sync"];

export function syncName({ sources: [first, second], label }: Sync): string {
  return first ? (second ? t.andOthers(sourceName(first)) : sourceName(first)) : label;
}

export const syncOrigin = (sync: Sync): string =>
  dotted(moment(sync.syncedAt), sync.undoes ? t.anUndo : sync.label, sync.tokenName);

export function syncCounts({ inserted, updated, deleted, moved }: Schemas["Counts"]): string {
  return dotted(
    inserted > moved && t.inserted(inserted - moved),
    moved > 0 && t.moved(moved),
    updated > 0 && t.updated(updated),
    deleted > 0 && t.deleted(deleted),
  );
}

export function UndoButton({ sync }: { sync: Sync }): ReactNode {
  const { canEdit } = useMe();
  const send = (dryRun: boolean): Promise<Schemas["Counts"]> =>
    call("post", "/v1/syncs/{syncId}/undo", { path: { syncId: sync.id }, query: { dryRun } });
  async function undo(): Promise<void> {
    const { inserted, updated, deleted } = await send(true);
    const text = [
      inserted + updated > 0 && t.undoRestores(inserted + updated),
      deleted > 0 && t.undoRemoves(deleted),
      t.undoCaveat,
    ]
      .filter(Boolean)
      .join("");
    if (
      !(await confirm({
        title: t.undoTitle,
        text,
        yes: t.undoSync,
        isHarmless: true,
      }))
    )
      return;
    await send(false);
    toast(t.undoneNow);
  }
  if (sync.undoneBy) return <span className="badge">{t.undone}</span>;
  return (
    canEdit && (
      <Button icon={Undo2} action={undo}>
        {common.undo}
      </Button>
    )
  );
}
