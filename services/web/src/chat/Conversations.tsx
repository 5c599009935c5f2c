import { MessageCircle, Wrench } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useNavigate } from "react-router";
import { call } from "../api/client";
import { useList, usePages } from "../api/queries";
import { dotted, moment } from "../language/format";
import { places } from "../shell/words";
import { LinkButton } from "../ui/Button";
import { Empty, Page, Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { common } from "../ui/words";
import { Composer } from "./Composer";
import { t } from "./words";

export function Conversations(): ReactNode {
  const hasModel = useList("/v1/ai/models").some(({ purpose }) => purpose === "chat");
  const conversations = usePages("/v1/conversations");
  const navigate = useNavigate();
  // A message that is refused leaves its conversation for the next try.
  const started = useRef<string>(undefined);
  async function start(text: string): Promise<void> {
    started.current ??= (await call("post", "/v1/conversations", { body: {} })).id;
    await call("post", "/v1/conversations/{id}/messages", { path: { id: started.current }, body: { text } });
    await navigate(`/chat/${started.current}`);
  }
  const tools = (
    <LinkButton kind="quiet" icon={Wrench} to="/settings/tools">
      {t.tools}
    </LinkButton>
  );
  return (
    <Page title={places.chat} subtitle={t.intro} actions={tools}>
      {hasModel ? (
        <Composer send={start} />
      ) : (
        <Empty icon={MessageCircle} title={t.noModel} text={t.noModelText}>
          <LinkButton kind="primary" to="/settings/ai">
            {t.chooseModel}
          </LinkButton>
        </Empty>
      )}
      {conversations.data?.length !== 0 && (
        <Section title={t.earlier}>
          <Paged pages={conversations}>
            {({ id, title, updatedAt, isRunning }) => (
              <Row
                key={id}
                to={`/chat/${id}`}
                title={title || common.untitled}
                text={dotted(moment(updatedAt), isRunning && t.answering)}
              />
            )}
          </Paged>
        </Section>
      )}
    </Page>
  );
}
