import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useRead } from "../api/queries";
import { moment } from "../language/format";
import { Cited, CitedBy, StopCiting } from "../library/Citations";
import { usePathId } from "../shell/pathId";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Page, Section } from "../ui/Page";
import { common } from "../ui/words";
import { Markdown } from "./Markdown";
import { noteName } from "./names";
import { t } from "./words";

const CITES_AT_ONCE = 20;

export function Status({ note: { status } }: { note: Schemas["Note"] }): ReactNode {
  return status && <span className={status === "open" ? "badge warning" : "badge good"}>{t[status]}</span>;
}

export function Cites({ refs, onRemove }: { refs: string[]; onRemove?(ref: string): void }): ReactNode {
  const [shown, setShown] = useState(CITES_AT_ONCE);
  return (
    <>
      {refs.slice(0, shown).map((ref) => (
        <Cited key={ref} material={ref}>
          {onRemove && <StopCiting onClick={() => onRemove(ref)} />}
        </Cited>
      ))}
      {refs.length > shown && (
        <Button kind="quiet" onClick={() => setShown(shown + CITES_AT_ONCE)}>
          {common.more}
        </Button>
      )}
    </>
  );
}

export function NotePage(): ReactNode {
  const path = { ref: usePathId() };
  const note = useRead("/v1/notes/{ref}", { path });
  const { canEdit } = useMe();
  const navigate = useNavigate();
  const isOpen = note.status === "open";

  async function remove(): Promise<void> {
    if (!(await confirm({ title: t.deleteTitle, text: t.deleteText, yes: common.delete }))) return;
    await call("delete", "/v1/notes/{ref}", { path });
    await navigate("/notes", { replace: true });
  }
  const actions = canEdit && (
    <>
      {note.status && (
        <Button
          action={() =>
            call("patch", "/v1/notes/{ref}", { path, body: { status: isOpen ? "answered" : "open" } })
          }
        >
          {isOpen ? t.markAnswered : t.reopen}
        </Button>
      )}
      <LinkButton icon={Pencil} to="edit">
        {common.edit}
      </LinkButton>
      <Button kind="quiet" icon={Trash2} label={common.delete} action={remove} />
    </>
  );
  return (
    <Page title={noteName(note)} back={{ to: "/notes", label: places.notes }}>
      <div className="spread">
        <p className="cluster muted">
          <Status note={note} /> {moment(note.updatedAt)}
        </p>
        <div className="cluster">{actions}</div>
      </div>
      <Markdown text={note.markdown} />
      {note.cites.length > 0 && (
        <Section title={t.cites}>
          <Cites refs={note.cites} />
        </Section>
      )}
      <CitedBy material={note.ref} />
    </Page>
  );
}
