import "./exchange.css";
import { FileUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/client";
import { useAction } from "../ui/action";
import { Button, LinkButton } from "../ui/Button";
import { explain } from "../ui/Failure";
import { Notice, Section } from "../ui/Page";
import { common } from "../ui/words";
import { Report } from "./Report";
import { sendFile } from "./transfer";
import { t } from "./words";

interface Chosen {
  file: File;
  dateOrder?: string;
}

interface Read extends Chosen {
  report: Schemas["ImportReport"];
  isSaved: boolean;
}

export function Import(): ReactNode {
  const [read, setRead] = useState<Read>();
  const [failure, setFailure] = useState<unknown>();
  const [share, setShare] = useState(0);
  const [run, isBusy] = useAction({ onError: setFailure });

  const send = ({ file, dateOrder }: Chosen, isSaved: boolean): Promise<void> =>
    run(async () => {
      setFailure(undefined);
      setShare(0);
      const options = { dryRun: String(!isSaved), ...(dateOrder && { dateOrder }) };
      setRead({ file, dateOrder, isSaved, report: await sendFile(file, options, setShare) });
    });

  if (isBusy) {
    return (
      <label className="upload stack tight" aria-live="polite">
        {share < 1 ? t.sending : t.reading}
        <progress value={share < 1 ? share : undefined} />
      </label>
    );
  }
  return (
    <>
      {failure !== undefined && (
        <div role="alert">
          <Notice warning>{explain(failure)}</Notice>
        </div>
      )}
      {read && <Outcome read={read} send={send} dismiss={() => setRead(undefined)} />}
      {(!read || read.isSaved) && (
        <DropZone
          onFile={(file) => {
            setRead(undefined);
            void send({ file }, false);
          }}
        />
      )}
    </>
  );
}

function Outcome(props: {
  read: Read;
  send(chosen: Chosen, isSaved: boolean): void;
  dismiss(): void;
}): ReactNode {
  const { read, send, dismiss } = props;
  const { file, report, isSaved } = read;
  const orders = (["dayFirst", "monthFirst"] as const).map((dateOrder) => (
    <Button key={dateOrder} onClick={() => send({ file, dateOrder }, false)}>
      {t[dateOrder]}
    </Button>
  ));
  const actions = isSaved ? (
    <>
      {report.syncId && <LinkButton to={`/history/${report.syncId}`}>{t.seeOrUndo}</LinkButton>}
      <LinkButton kind="primary" to="/">
        {t.openLibrary}
      </LinkButton>
    </>
  ) : (
    <>
      <Button onClick={dismiss}>{common.cancel}</Button>
      <Button kind="primary" onClick={() => send(read, true)}>
        {t.importing}
      </Button>
    </>
  );
  return (
    <Section title={isSaved ? t.imported(file.name) : t.preview(file.name)} actions={actions}>
      {!isSaved && report.warnings.some(({ code }) => code === "date_ambiguous") && (
        <Notice actions={orders}>{t.whichOrder}</Notice>
      )}
      <Report report={report} hasSamples={!isSaved} />
    </Section>
  );
}

function DropZone({ onFile }: { onFile(file: File): void }): ReactNode {
  const [isOver, setOver] = useState(false);
  return (
    <label className={isOver ? "drop-zone over" : "drop-zone"}>
      <FileUp />
      <strong>{t.drop}</strong>
      <span className="muted">{t.kinds}</span>
      <input
        type="file"
        title=""
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onChange={({ target }) => target.files?.[0] && onFile(target.files[0])}
      />
    </label>
  );
}
