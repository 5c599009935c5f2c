import { Bookmark, X } from "lucide-react";
import { type ReactNode, type RefObject, useState } from "react";
import { call, type Schemas } from "../api/client";
import { grantIn } from "../plugins/Permissions";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Form, Input, TextArea } from "../ui/Form";
import { common } from "../ui/words";
import { type Args, ArgumentField, argsIn, fieldsOf, jsonIn } from "./fields";
import { Grants } from "./Grants";
import { machinePermissions, t } from "./words";

export type Settings = Pick<Schemas["NewToolRun"], "timeoutMs" | "grant" | "mocks">;

const MOCKS = JSON.stringify(
  [{ url: "https://", status: 200, body: { title: "Test", extract: "Test data." } }],
  null,
  2,
);

const typedIn = (form: HTMLFormElement) => (name: string) => String(new FormData(form).get(name) ?? "");

/** Not that of the dialog for presets. */
export const formIn = (holder: RefObject<HTMLElement | null>): HTMLFormElement =>
  holder.current?.querySelector(":scope > form") as HTMLFormElement;

export function settingsIn(form: HTMLFormElement): Settings {
  const typed = typedIn(form);
  const mocks = typed("isMocked") ? (jsonIn(typed, "mocks") as Settings["mocks"]) : undefined;
  return { timeoutMs: Math.round(Number(typed("timeoutMs")) * 1000), grant: grantIn(form), mocks };
}

interface Props {
  holder: RefObject<HTMLDivElement | null>;
  details?: Schemas["ToolDetails"];
  presets: Schemas["PlaygroundEntry"][];
  /** What the fields start with. Another object fills them afresh. */
  filled: { args: Args; at: number };
  fill(args: Args): void;
  run(args: Args): Promise<unknown>;
}

export function RunForm({ holder, details, presets, filled, fill, run }: Props): ReactNode {
  const [isMocked, setMocked] = useState(false);
  const fields = fieldsOf(details);
  const args = (): Args => argsIn(typedIn(formIn(holder)), fields);
  const savePreset = async (label: string): Promise<unknown> =>
    call("post", "/v1/playground-entries", { body: { toolName: details?.name ?? "", label, args: args() } });
  const saving = (
    <DialogButton kind="quiet" icon={Bookmark} text={t.savePreset}>
      {(close) => (
        <Form
          submit={common.save}
          action={(typed) => savePreset(typed("label")).then(close)}
          onCancel={close}
        >
          <Input name="label" label={common.name} required />
        </Form>
      )}
    </DialogButton>
  );
  return (
    <div ref={holder} className="stack">
      {details && (
        <fieldset className="cluster" aria-label={t.presets}>
          {presets.map(({ id, entry }) => (
            <span key={id} className="preset">
              <Button kind="quiet" onClick={() => fill(entry.args)}>
                {entry.label}
              </Button>
              <Button
                kind="quiet"
                icon={X}
                label={common.removeNamed(entry.label)}
                action={() => call("delete", "/v1/playground-entries/{id}", { path: { id } })}
              />
            </span>
          ))}
          {saving}
        </fieldset>
      )}
      <Form submit={t.run} action={() => run(args())}>
        {fields.map((field) => (
          <ArgumentField key={`${filled.at} ${field.name}`} field={field} value={filled.args[field.name]} />
        ))}
        <Grants asked={details?.permissions.filter((it) => !(it in machinePermissions)) ?? []} />
        <details>
          <summary>{t.options}</summary>
          <div className="stack">
            <Input
              name="timeoutMs"
              label={t.timeout}
              type="number"
              min={0.1}
              max={60}
              step="any"
              defaultValue={30}
              required
            />
            <label className="check">
              <input type="checkbox" name="isMocked" onChange={({ target }) => setMocked(target.checked)} />{" "}
              {t.mock}
            </label>
            <div hidden={!isMocked}>
              <TextArea name="mocks" label={t.mocks} hint={t.mocksHint} rows={8} defaultValue={MOCKS} />
            </div>
          </div>
        </details>
      </Form>
    </div>
  );
}
