import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, type Schemas } from "../api/client";
import { dotted, moment } from "../language/format";
import { Button } from "../ui/Button";
import { Row, Section } from "../ui/Page";
import { Search } from "../ui/Search";
import { common } from "../ui/words";
import { statuses, t } from "./words";

type Entry = Schemas["PlaygroundEntry"];

export function History({
  runs,
  replay,
}: {
  runs: Entry[];
  replay(entry: Entry["entry"]): Promise<unknown>;
}): ReactNode {
  const [q, setQ] = useState("");
  const describe = ({ at, entry }: Entry): string =>
    dotted(statuses[entry.label as keyof typeof statuses], moment(at), JSON.stringify(entry.args));
  const found = runs.filter((run) =>
    `${describe(run)} ${run.entry.source}`.toLowerCase().includes(q.toLowerCase()),
  );
  return (
    <Section title={t.history} actions={<Search label={t.searchHistory} value={q} onSearch={setQ} />}>
      {found.length === 0 && <p className="muted">{common.nothingFound}</p>}
      <ul className="rows">
        {found.map((run) => (
          <Row
            key={run.id}
            title={run.entry.toolName}
            text={<span className="two-lines">{describe(run)}</span>}
          >
            <Button action={() => replay(run.entry)}>{t.replay}</Button>
            <Button
              kind="quiet"
              icon={X}
              label={common.delete}
              action={() => call("delete", "/v1/playground-entries/{id}", { path: { id: run.id } })}
            />
          </Row>
        ))}
      </ul>
    </Section>
  );
}
