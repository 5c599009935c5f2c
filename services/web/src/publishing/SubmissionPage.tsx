import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useParams } from "react-router";
import { call, type Schemas } from "../api/client";
import { useRead } from "../api/queries";
import { siteUrl } from "../api/site";
import { bytes, moment } from "../language/format";
import { Package } from "../plugins/Package";
import { t as plugins } from "../plugins/words";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Emblem } from "../ui/Emblem";
import { Form, TextArea } from "../ui/Form";
import { Notice, Page, Row, Section } from "../ui/Page";
import { toast } from "../ui/Toast";
import { Status } from "./Publishing";
import { statuses, t } from "./words";

export function SubmissionPage(): ReactNode {
  const { id: pluginId = "", version = "" } = useParams();
  const path = { pluginId, version };
  const submission = useRead("/v1/packages/{pluginId}/{version}", { path });
  const { user } = useMe();
  const { status, name, comment } = submission;
  const isWithdrawn = status === "withdrawn";

  const withdraw = async (): Promise<unknown> =>
    (await confirm({ title: t.withdrawTitle(version), text: t.withdrawText, yes: t.withdrawYes })) &&
    call("delete", "/v1/packages/{pluginId}/{version}", { path });
  const actions = !isWithdrawn && (
    <>
      {status === "approved" && (
        <LinkButton to={`/plugins/catalog/${pluginId}`}>{plugins.inCatalog}</LinkButton>
      )}
      <a
        className="button"
        href={siteUrl(`v1/packages/${encodeURIComponent(pluginId)}/${encodeURIComponent(version)}/download`)}
        download
      >
        <Download /> {plugins.download}
      </a>
      <Button kind="danger" action={withdraw}>
        {t.withdraw}
      </Button>
    </>
  );
  const files = (
    <ul className="rows">
      {submission.files?.map((file) => (
        <Row key={file.path} title={file.path} text={<code>{file.sha256}</code>} />
      ))}
    </ul>
  );
  return (
    <Page
      title={`${name} ${version}`}
      subtitle={
        <>
          <Status status={status} /> {submission.description}
        </>
      }
      emblem={<Emblem name={name} kind="large" />}
      back={
        user.administrator && submission.publisher !== user.email
          ? { to: "/plugins/review", label: plugins.reviewQueue }
          : { to: "/plugins/publishing", label: plugins.publish }
      }
      actions={actions}
      wide
    >
      {comment && <Notice warning={status === "rejected"}>{t.commented(comment)}</Notice>}
      <Package
        plugin={submission}
        facts={[
          [plugins.id, submission.pluginId],
          [t.publisher, submission.publisher],
          [t.submitted, moment(submission.submittedAt)],
          [plugins.size, bytes(submission.size)],
        ]}
        other={{ id: "files", name: t.files, view: files }}
      />
      {user.administrator && !isWithdrawn && <Decision path={path} />}
    </Page>
  );
}

function Decision({ path }: { path: { pluginId: string; version: string } }): ReactNode {
  const [comment, setComment] = useState("");
  async function decide(decision: Schemas["Decision"]): Promise<void> {
    const { status } = await call("post", "/v1/packages/{pluginId}/{version}/review", {
      path,
      body: { decision, comment: comment.trim() || null },
    });
    setComment("");
    toast(statuses[status]);
  }
  const reject = (
    <Button kind="danger" action={() => decide("reject")}>
      {t.reject}
    </Button>
  );
  return (
    <Section title={t.review} text={t.reviewText}>
      <Form submit={t.approve} action={() => decide("approve")} extra={reject}>
        <TextArea
          name="comment"
          label={t.comment}
          value={comment}
          onChange={(event) => setComment(event.target.value)}
        />
      </Form>
    </Section>
  );
}
