import { type ReactNode, useDeferredValue, useState } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useRead } from "../api/queries";
import { useSaving } from "../api/saving";
import { CiteButton } from "../library/Citations";
import { usePathId } from "../shell/pathId";
import { useEditor } from "../shell/session";
import { Form, Input, TextArea } from "../ui/Form";
import { Page } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { useUnsaved } from "../ui/unsaved";
import { common } from "../ui/words";
import { Markdown } from "./Markdown";
import { Cites } from "./NotePage";
import { t } from "./words";

type Note = Schemas["Note"];

export function NewNote(): ReactNode {
  const isQuestion = useFilters()[0].kind === "question";
  return <Editor heading={isQuestion ? t.newQuestion : t.newNote} kind={isQuestion ? "question" : "card"} />;
}

export function EditNote(): ReactNode {
  const note = useRead("/v1/notes/{ref}", { path: { ref: usePathId() } });
  return <Editor heading={note.status ? t.editQuestion : t.editNote} kind={note.kind} note={note} />;
}

function Editor({ heading, kind, note }: { heading: string; kind: Note["kind"]; note?: Note }): ReactNode {
  const [opened] = useState({
    title: note?.title ?? "",
    markdown: note?.markdown ?? "",
    cites: note?.cites ?? [],
  });
  const [draft, setDraft] = useState(opened);
  const change = (fields: Partial<typeof draft>): void => setDraft({ ...draft, ...fields });
  const previewed = useDeferredValue(draft.markdown);
  const navigate = useNavigate();
  useEditor();
  const markSaved = useUnsaved(draft !== opened);
  const store = useSaving<typeof draft, Note>(note, {
    create: (body) => call("post", "/v1/notes", { body: { kind, ...body } }),
    update: ({ ref }, { cites, ...body }, headers, from = opened) =>
      // A ref that was erased since may stay, but cannot be sent again.
      call("patch", "/v1/notes/{ref}", {
        path: { ref },
        body: cites === from.cites ? body : { ...body, cites },
        headers,
      }),
  });

  async function save(): Promise<void> {
    const saved = await store(draft);
    markSaved();
    await navigate(`/notes/${saved.ref}`, { replace: true });
  }
  return (
    <Page title={heading} wide>
      <div className="columns">
        <Form
          submit={common.save}
          action={save}
          onCancel={() => navigate(note ? `/notes/${note.ref}` : "/notes")}
        >
          <Input
            name="title"
            label={t.title}
            value={draft.title}
            onChange={(event) => change({ title: event.target.value })}
            autoFocus={!note}
          />
          <TextArea
            name="markdown"
            label={t.text}
            hint={t.markdown}
            className="tall"
            value={draft.markdown}
            onChange={(event) => change({ markdown: event.target.value })}
          />
          <Cites
            refs={draft.cites}
            onRemove={(ref) => change({ cites: draft.cites.filter((other) => other !== ref) })}
          />
          <CiteButton onCite={(ref) => change({ cites: [...new Set([...draft.cites, ref])] })} />
        </Form>
        {previewed.trim() && (
          <section className="panel stack tight" aria-label={common.preview}>
            <small className="muted">{common.preview}</small>
            <Markdown text={previewed} />
          </section>
        )}
      </div>
    </Page>
  );
}
