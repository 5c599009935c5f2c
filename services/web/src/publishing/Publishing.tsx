import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { list, usePages, useRead } from "../api/queries";
import { dotted, moment } from "../language/format";
import { Center } from "../plugins/Center";
import { publishingSnippet } from "../plugins/snippets";
import { Tokens } from "../plugins/Tokens";
import { tokens as tokenWords } from "../plugins/words";
import { Copyable } from "../ui/Copyable";
import { Emblem } from "../ui/Emblem";
import { Form, Input } from "../ui/Form";
import { Empty, Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { statuses, t } from "./words";

type Submission = Schemas["Submission"];
const TONES = { pending: "warning", approved: "good", rejected: "bad", withdrawn: "" };

const linkTo = ({ pluginId, version }: Submission): string =>
  `/plugins/packages/${pluginId}/${encodeURIComponent(version)}`;

export function Status({ status }: Pick<Submission, "status">): ReactNode {
  return <span className={`badge ${TONES[status]}`}>{statuses[status]}</span>;
}

function row(submission: Submission): ReactNode {
  const { name, version, pluginId, publisher, submittedAt, status } = submission;
  return (
    <Row
      key={linkTo(submission)}
      to={linkTo(submission)}
      emblem={<Emblem name={name} />}
      title={`${name} ${version}`}
      text={dotted(pluginId, publisher, moment(submittedAt))}
    >
      <Status status={status} />
    </Row>
  );
}

export function Publishing(): ReactNode {
  const { url } = useRead("/v1/site");
  const submissions = usePages("/v1/packages", { query: { limit: 50 } });
  const tokens = useQuery(list("/v1/publishing-tokens")).data;
  const navigate = useNavigate();
  async function publish(_: unknown, form: HTMLFormElement): Promise<void> {
    const file = new FormData(form).get("package") as File;
    await navigate(
      linkTo(await call("post", "/v1/packages", { file, headers: { "Content-Type": "application/zip" } })),
    );
  }
  return (
    <Center>
      <Section title={t.send} text={t.sendText}>
        <Form submit={t.upload} action={publish}>
          <Input name="package" label={t.file} type="file" accept=".zip,application/zip" required />
        </Form>
      </Section>
      <Section title={t.yours}>
        <Paged pages={submissions} empty={<p className="muted">{t.noneYet}</p>}>
          {row}
        </Paged>
      </Section>
      <Tokens
        text={t.tokensText}
        tokens={tokens}
        create={(body) => call("post", "/v1/publishing-tokens", { body })}
        revoke={(id) => call("delete", "/v1/publishing-tokens/{id}", { path: { id } })}
        usage={(token) => <Copyable label={tokenWords.snippet} text={publishingSnippet(url, token)} />}
      />
    </Center>
  );
}

export function ReviewQueue(): ReactNode {
  const queue = usePages("/v1/review-queue", { query: { limit: 50 } });
  return (
    <Center>
      <Paged pages={queue} empty={<Empty icon={Inbox} title={t.emptyQueue} text={t.emptyQueueText} />}>
        {row}
      </Paged>
    </Center>
  );
}
