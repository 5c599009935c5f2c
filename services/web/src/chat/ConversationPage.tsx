import { type ReactNode, useMemo, useState } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useRead } from "../api/queries";
import { useOverlayLink } from "../library/links";
import { usePathId } from "../shell/pathId";
import { places } from "../shell/words";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { Form, Input } from "../ui/Form";
import { Menu } from "../ui/Menu";
import { Loading, Page } from "../ui/Page";
import { common } from "../ui/words";
import { Chat } from "./Chat";
import { Composer } from "./Composer";
import type { Actions } from "./cards/renderers";
import { replay } from "./replay";
import { Trajectory } from "./Trajectory";
import { useEvents } from "./useEvents";
import { useFollowedEnd } from "./useFollowedEnd";
import { t } from "./words";

export function ConversationPage(): ReactNode {
  const id = usePathId();
  const path = { id };
  const { events, pages } = useEvents(id);
  const { title } = useRead("/v1/conversations/{id}", { path });
  const replayed = useMemo(() => replay(events), [events]);
  const [view, setView] = useState<"chat" | "trajectory">("chat");
  const overlayLink = useOverlayLink();
  const [content, followEnd] = useFollowedEnd();

  const send = (text: string, mode: Schemas["MessageMode"] = "queue"): Promise<unknown> =>
    call("post", "/v1/conversations/{id}/messages", { path, body: { text, mode } }).then(followEnd);
  const actions: Actions = {
    send,
    linkToExcerpt: (ref) => overlayLink("excerpt", ref),
    decide: (nodeId, decision) =>
      call("post", "/v1/conversations/{id}/decisions", { path, body: { nodeId, decision } }),
  };
  const stop = (): Promise<unknown> => call("post", "/v1/conversations/{id}/cancellation", { path });
  return (
    <div className="conversation">
      <Page
        title={title || common.untitled}
        back={{ to: "/chat", label: places.chat }}
        actions={<Manage id={id} title={title} />}
      >
        <div ref={content} className="stack log">
          {pages.hasNextPage && (
            <Button kind="quiet" isBusy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
              {t.showEarlier}
            </Button>
          )}
          {!pages.data && (pages.error ? <Failure error={pages.error} retry={pages.refetch} /> : <Loading />)}
          {view === "chat" ? <Chat replayed={replayed} actions={actions} /> : <Trajectory events={events} />}
        </div>
        <footer>
          <fieldset className="cluster" aria-label={t.view}>
            {(["chat", "trajectory"] as const).map((name) => (
              <Button key={name} kind="quiet" aria-pressed={view === name} onClick={() => setView(name)}>
                {t[name]}
              </Button>
            ))}
          </fieldset>
          <Composer send={send} stop={replayed.isRunning ? stop : undefined} />
        </footer>
      </Page>
    </div>
  );
}

function Manage({ id, title }: { id: string; title: string }): ReactNode {
  const [isRenaming, setRenaming] = useState(false);
  const navigate = useNavigate();
  const close = (): void => setRenaming(false);
  const rename = (typed: (name: string) => string): Promise<void> =>
    call("patch", "/v1/conversations/{id}", { path: { id }, body: { title: typed("title") } }).then(close);
  async function remove(): Promise<void> {
    if (!(await confirm({ title: t.deleteTitle, text: t.deleteText, yes: common.delete }))) return;
    await call("delete", "/v1/conversations/{id}", { path: { id } });
    await navigate("/chat", { replace: true });
  }
  return (
    <>
      <Menu>
        <Button onClick={() => setRenaming(true)}>{t.rename}</Button>
        <Button kind="danger" action={remove}>
          {common.delete}
        </Button>
      </Menu>
      {isRenaming && (
        <Dialog title={t.rename} onClose={close}>
          <Form submit={common.save} action={rename} onCancel={close}>
            <Input name="title" label={common.name} defaultValue={title} required />
          </Form>
        </Dialog>
      )}
    </>
  );
}
