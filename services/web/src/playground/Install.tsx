import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { grantIn } from "../plugins/Permissions";
import { useMe } from "../shell/session";
import { DialogButton } from "../ui/DialogButton";
import { Form, optionsOf, Select } from "../ui/Form";
import { Grants } from "./Grants";
import { t } from "./words";

interface Props {
  source: string;
  details: Schemas["ToolDetails"];
  /** The tool that the playground was opened with. */
  opened?: Schemas["CustomTool"];
  onInstalled(tool: Schemas["CustomTool"]): void;
}

export function Install({ source, details, opened, onInstalled }: Props): ReactNode {
  const isOwner = useMe().role === "owner";
  const install = (place: string, form: HTMLFormElement): Promise<void> =>
    call("post", "/v1/tools", {
      body: { source, place: place as Schemas["ToolPlace"], grant: grantIn(form) },
    }).then(onInstalled);
  return (
    <DialogButton kind="primary" text={t.install} title={details.name}>
      {(close) => (
        <Form
          submit={t.install}
          action={(typed, form) => install(typed("place"), form).then(close)}
          onCancel={close}
        >
          <Select name="place" label={t.place} hint={t.installHint} defaultValue={opened?.place}>
            {optionsOf({ user: t.forUser, ...(isOwner && { workspace: t.forWorkspace }) })}
          </Select>
          <Grants
            asked={details.permissions}
            granted={opened?.details.name === details.name ? opened.granted : []}
          />
        </Form>
      )}
    </DialogButton>
  );
}
