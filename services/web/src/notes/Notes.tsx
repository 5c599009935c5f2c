import { NotebookPen, Plus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { date, dotted } from "../language/format";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { LinkButton } from "../ui/Button";
import { Marked } from "../ui/Marked";
import { Empty, Page } from "../ui/Page";
import { Results } from "../ui/Results";
import { Filter, Search, useFilters } from "../ui/Search";
import { glimpse } from "./Markdown";
import { Status } from "./NotePage";
import { noteName } from "./names";
import { t } from "./words";

const SHOWN = {
  card: t.onlyNotes,
  question: t.questions,
  open: t.openQuestions,
  answered: t.answeredQuestions,
};

export function Notes(): ReactNode {
  const { canEdit } = useMe();
  const [{ q, show }, change] = useFilters();
  const filter = show === "open" || show === "answered" ? { status: show } : { kind: show };
  const actions = canEdit && (
    <>
      <LinkButton to="/notes/new?kind=question">{t.newQuestion}</LinkButton>
      <LinkButton kind="primary" icon={Plus} to="/notes/new">
        {t.newNote}
      </LinkButton>
    </>
  );
  const empty = (
    <Empty icon={NotebookPen} title={t.empty} text={t.emptyText}>
      <LinkButton to="/">{t.toLibrary}</LinkButton>
    </Empty>
  );
  return (
    <Page title={places.notes} actions={actions}>
      <div className="stack tight">
        <Search label={t.search} value={q} onSearch={(q) => change({ q })} />
        <div className="cluster">
          <Filter name="show" label={t.show} any={t.everything} options={SHOWN} />
        </div>
      </div>
      <Results
        path="/v1/notes/search"
        terms={{ q, ...filter }}
        row={NoteRow}
        count={t.count}
        empty={!q && !show && empty}
      />
    </Page>
  );
}

const NoteRow = memo(({ item: note }: { item: Schemas["FoundNote"] }) => {
  const inText = note.matches.find(({ field }) => field === "markdown");
  const text = glimpse(note.markdown, inText?.start);
  // The glimpse has lost the marks that the match's place counts, so the match is looked for again.
  const matched = inText ? [...note.markdown].slice(inText.start, inText.end).join("") : "";
  const start = [...text.slice(0, Math.max(0, text.indexOf(matched)))].length;
  const matches =
    inText && text.includes(matched) ? [{ ...inText, start, end: start + [...matched].length }] : [];
  return (
    <div className="result">
      <Link className="covering reading two-lines" to={`/notes/${note.ref}`}>
        <strong>
          <Marked text={noteName(note)} field="title" matches={note.matches} />
        </strong>
      </Link>
      <p className="muted two-lines">
        <Marked text={text} field="markdown" matches={matches} />
      </p>
      <small className="cluster muted">
        <Status note={note} />
        {dotted(date(note.updatedAt), note.cites.length > 0 && t.citing(note.cites.length))}
      </small>
    </div>
  );
});
