import { useQuery } from "@tanstack/react-query";
import { ArrowUpRight, Eye, EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { cache, list, read, refresh } from "../api/queries";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { errors } from "../ui/errorWords";
import { Failure } from "../ui/Failure";
import { Outside } from "../ui/Outside";
import { Loading, Section } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { TagEditor } from "../ui/Tags";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { CitedBy } from "./Citations";
import { Excerpt } from "./Excerpt";
import { colours, t } from "./words";

export function ExcerptDrawer(): ReactNode {
  const [{ excerpt: ref }, change] = useFilters();
  return (
    ref && (
      <Dialog title={t.excerpt} kind="drawer" onClose={() => change({ excerpt: undefined })}>
        <Contents key={ref} id={ref} />
      </Dialog>
    )
  );
}

function Contents({ id }: { id: string }): ReactNode {
  const { data, error, refetch } = useQuery(read("/v1/materials/{ref}", { path: { ref: id } }));
  if (hasCode(error, "not_found") || (data && data.kind !== "excerpt")) return <p>{errors.not_found}</p>;
  if (data?.kind === "excerpt") return <Details excerpt={data} />;
  return error ? <Failure error={error} retry={refetch} /> : <Loading />;
}

function Details({ excerpt }: { excerpt: Schemas["Excerpt"] }): ReactNode {
  const { canEdit } = useMe();
  const { ref, color, hidden } = excerpt;
  const path = { ref };
  const actions = useQuery(list("/v1/materials/{ref}/actions", { path })).data ?? [];
  const usedTags = useQuery(list("/v1/library/tags")).data ?? [];
  const mark = (body: Schemas["ExcerptMarks"]): Promise<unknown> =>
    call("patch", "/v1/excerpts/{ref}", { path, body });

  async function act(id: string): Promise<void> {
    const made = await call("post", "/v1/materials/{ref}/actions/{id}", { path: { ref, id }, body: {} });
    const to = made.cardId ? `/cards/${made.cardId}` : made.ref && `/notes/${made.ref}`;
    toast(made.message, { next: to && <LinkButton to={to}>{t.open}</LinkButton> });
  }
  async function tag(tags: string[]): Promise<void> {
    // The next change starts from these tags, and may come before they could be read again.
    cache.setQueryData(read("/v1/materials/{ref}", { path }).queryKey, await mark({ tags }));
    refresh();
  }
  async function toggleHidden(): Promise<void> {
    await mark({ hidden: !hidden });
    if (!hidden) toast(t.hiddenNow);
  }
  return (
    <>
      <Excerpt excerpt={excerpt} isOpen />
      <div className="cluster">
        {actions.map(({ id, label }) => (
          <Button key={id} action={() => act(id)}>
            {label}
          </Button>
        ))}
      </div>
      <div className="cluster">
        {excerpt.openUrl && (
          <Outside className="button quiet" href={excerpt.openUrl}>
            <ArrowUpRight /> {t.openOrigin}
          </Outside>
        )}
        {canEdit && (
          <Button kind="quiet" icon={hidden ? Eye : EyeOff} action={toggleHidden}>
            {hidden ? t.unhide : t.hide}
          </Button>
        )}
        {color && (
          <LinkButton kind="quiet" to={`/?${new URLSearchParams({ color })}`}>
            {t.onlyColour(
              Object.entries(colours)
                .find(([name]) => name === color)?.[1]
                .toLowerCase() ?? color,
            )}
          </LinkButton>
        )}
      </div>
      {(canEdit || excerpt.tags.length > 0) && (
        <Section title={common.tags}>
          {canEdit ? (
            <TagEditor
              tags={excerpt.tags}
              suggestions={usedTags.map(({ name }) => name)}
              onChange={(tags) => tag(tags)}
            />
          ) : (
            <p>{excerpt.tags.join(", ")}</p>
          )}
        </Section>
      )}
      <CitedBy material={ref} none={t.notCited} />
    </>
  );
}
