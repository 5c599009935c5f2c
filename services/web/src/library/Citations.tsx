// What cites a material, and a material where it is cited.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { QuoteIcon, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { hasCode } from "../api/client";
import { read, usePages } from "../api/queries";
import { promptOf } from "../cards/blanks";
import { noteName } from "../notes/names";
import { Button } from "../ui/Button";
import { explain } from "../ui/Failure";
import { Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { Picker } from "../ui/Picker";
import { common } from "../ui/words";
import { Excerpt, excerptChoice } from "./Excerpt";
import { t } from "./words";

/** Without `none`, it shows only if there are some. */
export function CitedBy({ material, none }: { material: string; none?: string }): ReactNode {
  const citers = usePages("/v1/materials/{ref}/citations", { path: { ref: material }, query: { limit: 20 } });
  if (!none && !citers.data?.length) return null;
  return (
    <Section title={t.citedBy}>
      <Paged pages={citers} empty={<p className="muted">{none}</p>}>
        {({ type, id }) =>
          type === "note" ? <CitingNote key={id} id={id} /> : <CitingCard key={id} id={id} />
        }
      </Paged>
    </Section>
  );
}

function CitingNote({ id }: { id: string }): ReactNode {
  const note = useQuery(read("/v1/notes/{ref}", { path: { ref: id } })).data;
  return note && <Row to={`/notes/${id}`} title={noteName(note)} text={t.note} />;
}

function CitingCard({ id }: { id: string }): ReactNode {
  const card = useQuery(read("/v1/cards/{id}", { path: { id } })).data;
  return card && <Row to={`/cards/${id}`} title={promptOf(card)} text={t.card} />;
}

export function StopCiting({ onClick }: { onClick(): void }): ReactNode {
  return <Button kind="quiet" icon={X} label={t.stopCiting} onClick={onClick} />;
}

export function Cited({ material, children }: { material: string; children?: ReactNode }): ReactNode {
  const { data, error } = useQuery(read("/v1/materials/{ref}", { path: { ref: material } }));
  const isGone = hasCode(error, "not_found");
  if (data?.kind === "excerpt" && !isGone) return <Excerpt excerpt={data}>{children}</Excerpt>;
  return (
    <div className="cluster">
      {data && data.kind !== "excerpt" && !isGone ? (
        <Link to={`/notes/${data.ref}`}>{noteName(data)}</Link>
      ) : (
        <span className="muted">{isGone ? t.erasedMaterial : error ? explain(error) : common.loading}</span>
      )}
      {children}
    </div>
  );
}

export function CiteButton({ onCite }: { onCite(ref: string): void }): ReactNode {
  const [q, setQ] = useState<string>();
  const found = useQuery({
    ...read("/v1/excerpts", { query: { q, limit: 8 } }),
    enabled: q !== undefined,
    placeholderData: keepPreviousData,
  });
  return (
    <div>
      <Button icon={QuoteIcon} onClick={() => setQ("")}>
        {t.cite}
      </Button>
      {q !== undefined && (
        <Picker
          title={t.search}
          q={q}
          onSearch={setQ}
          choices={
            found.data?.items.map((excerpt) => excerptChoice(excerpt, () => onCite(excerpt.ref))) ?? []
          }
          isLoading={found.isFetching}
          error={found.error}
          onClose={() => setQ(undefined)}
        />
      )}
    </div>
  );
}
