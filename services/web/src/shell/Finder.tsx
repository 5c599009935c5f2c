import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type To, useNavigate } from "react-router";
import { call } from "../api/client";
import { list } from "../api/queries";
import { excerptChoice } from "../library/Excerpt";
import { sourceLink, sourceName, useOverlayLink } from "../library/links";
import { noteName } from "../notes/names";
import { Marked } from "../ui/Marked";
import { type Choice, Picker } from "../ui/Picker";
import { t } from "./words";

/** Ctrl+K. */
export function Finder({
  sections,
  onClose,
}: {
  sections: { to: string; name: string }[];
  onClose(): void;
}): ReactNode {
  const [q, setQ] = useState("");
  const navigate = useNavigate();
  const overlayLink = useOverlayLink();
  const found = useQuery({
    queryKey: ["finder", q],
    queryFn: () =>
      Promise.all([
        call("get", "/v1/excerpts", { query: { q, limit: 5 } }),
        call("get", "/v1/library/sources/search", { query: { q, limit: 3 } }),
        call("get", "/v1/notes/search", { query: { q, limit: 3 } }),
        call("get", "/v1/cards/search", { query: { q, limit: 3 } }),
      ]),
    enabled: q.trim() !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  const link = (to: To, text: ReactNode, note: string): Choice => ({
    key: JSON.stringify(to),
    text,
    note,
    choose: () => navigate(to),
  });
  const choices = sections
    .filter(({ name }) => name.toLowerCase().startsWith(q.trim().toLowerCase()))
    .map(({ to, name }) => link(to, name, t.goTo));
  const decks = useQuery(list("/v1/decks")).data ?? [];
  if (found.data && q.trim()) {
    const named = decks.filter(({ name }) => name.toLowerCase().includes(q.trim().toLowerCase())).slice(0, 3);
    const [excerpts, sources, notes, cards] = found.data;
    const everything = link(`/?${new URLSearchParams({ q })}`, t.allMatches(excerpts.total), "");
    choices.push(
      ...sources.items.map((source) =>
        link(sourceLink(source.pluginId, source.key), sourceName(source), t.source),
      ),
      ...excerpts.items.map((excerpt) =>
        excerptChoice(excerpt, () =>
          navigate(overlayLink("excerpt", excerpt.ref), { preventScrollReset: true }),
        ),
      ),
      ...(excerpts.nextCursor ? [everything] : []),
      ...named.map(({ id, name }) => link(`/decks/${id}`, name, t.deck)),
      ...notes.items.map((note) => link(`/notes/${note.ref}`, noteName(note), t.note)),
      ...cards.items.map(({ id, words, matches }) =>
        link(
          `/cards/${id}`,
          <Marked text={words?.prompt ?? ""} field="prompt" matches={matches} most={140} />,
          t.card,
        ),
      ),
    );
  }
  return (
    <Picker
      title={t.searchAll}
      onSearch={setQ}
      isLoading={found.isFetching}
      error={found.error}
      {...{ q, choices, onClose }}
    />
  );
}
