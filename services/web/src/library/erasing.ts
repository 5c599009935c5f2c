import { call, type Schemas } from "../api/client";
import { confirm } from "../ui/Confirm";
import { toast } from "../ui/Toast";
import { t } from "./words";

/** Shows what a dry run would erase, and asks. It says whether that was then done. */
export async function erase(
  name: string,
  send: (query: { dryRun: boolean }) => Promise<Schemas["ErasureReport"]>,
  more = "",
): Promise<boolean> {
  const { excerptCount, sourceCount, keptInNotes, keptInCards } = await send({ dryRun: true });
  const keeps =
    keptInNotes.length + keptInCards.length > 0 ? t.eraseKeeps(keptInNotes.length, keptInCards.length) : "";
  if (
    !(await confirm({
      title: t.eraseTitle(name),
      text: t.eraseText(excerptCount, sourceCount) + more + keeps,
      yes: t.erase,
    }))
  )
    return false;
  await send({ dryRun: false });
  toast(t.erased);
  return true;
}

export function erasePlugin(pluginId: string, name: string): Promise<boolean> {
  return erase(
    name,
    (query) => call("delete", "/v1/library/plugins/{pluginId}", { path: { pluginId }, query }),
    t.eraseStorage,
  );
}
