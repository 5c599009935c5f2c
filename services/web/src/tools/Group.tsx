import "./tools.css";
import { Code } from "lucide-react";
import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { placeOf } from "../chat/cards/CustomCard";
import { toolNames } from "../chat/words";
import { dotted, moment } from "../language/format";
import { language } from "../language/words";
import { useAction } from "../ui/action";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { DialogButton } from "../ui/DialogButton";
import { Form, optionsOf } from "../ui/Form";
import { Notice, Row, Section } from "../ui/Page";
import { common } from "../ui/words";
import { ServerFields, serverIn } from "./ServerFields";
import { places, states, t } from "./words";

type ToolGroup = Schemas["ToolGroup"];

const BADGES = { connected: "good", disconnected: "", failed: "bad" };

export function Group({ group }: { group: ToolGroup }): ReactNode {
  const { id, kind, state, enabled, pluginName, log } = group;
  const isBuiltIn = kind === "built_in";
  const [place, isRemote] = [placeOf(id), kind === "plugin" || kind === "server"];
  const title = place ? places[place] : isBuiltIn ? t.builtIn : group.name;
  const actions = (
    <>
      {isRemote && <span className={`badge ${BADGES[state]}`}>{states[state]}</span>}
      <Switch
        label={t.use(title)}
        isOn={enabled}
        set={(enabled) => call("patch", "/v1/tool-groups/{id}", { path: { id }, body: { enabled } })}
      />
    </>
  );
  const origin = isRemote && (pluginName ? t.from(pluginName) : t.ownServer);
  return (
    <Section title={title} text={dotted(origin, group.url, group.description)} actions={actions}>
      {state === "disconnected" && <Notice>{t.disconnectedText}</Notice>}
      {state === "failed" && log.length > 0 && <Notice warning>{log.at(-1)?.message}</Notice>}
      {place &&
        log.map(({ message }) => (
          <Notice key={message} warning>
            {message}
          </Notice>
        ))}
      <ul className="rows">
        {enabled && group.tools.map((tool) => <ToolRow key={tool.name} group={group} tool={tool} />)}
      </ul>
      {group.mayManage && <Management group={group} />}
    </Section>
  );
}

function Switch({
  label,
  isOn,
  set,
}: {
  label: string;
  isOn: boolean;
  set(isOn: boolean): Promise<unknown>;
}): ReactNode {
  const [run] = useAction();
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={label}
      aria-checked={isOn}
      onClick={() => run(() => set(!isOn))}
    />
  );
}

function ToolRow({ group, tool }: { group: ToolGroup; tool: ToolGroup["tools"][number] }): ReactNode {
  const [run] = useAction();
  const change = (body: Schemas["ToolSwitch"]): Promise<unknown> =>
    call("patch", "/v1/tool-groups/{id}/tools/{toolName}", {
      path: { id: group.id, toolName: tool.name },
      body,
    });
  const name = (group.kind === "built_in" && toolNames[tool.name]) || tool.name;
  return (
    <Row
      title={name}
      text={
        group.kind !== "built_in" && (
          <span className="two-lines" title={tool.description}>
            {(language !== "en" && tool.chineseDescription) || tool.description}
          </span>
        )
      }
    >
      {tool.isShadowed && <span className="badge warning">{t.shadowed}</span>}
      {(group.id === "workspace" || group.id === "user") && (
        <LinkButton
          kind="quiet"
          icon={Code}
          label={t.open(name)}
          to={`/playground?place=${group.id}&name=${tool.name}`}
        />
      )}
      {tool.enabled && !tool.onlyReads && (
        <select
          className={tool.alwaysAllowed ? "filter set" : "filter"}
          aria-label={t.confirmation(name)}
          value={tool.alwaysAllowed ? "always" : "ask"}
          onChange={({ target }) => run(() => change({ alwaysAllowed: target.value === "always" }))}
        >
          {optionsOf({ ask: t.asksFirst, always: t.alwaysAllowed })}
        </select>
      )}
      <Switch label={t.use(name)} isOn={tool.enabled} set={(enabled) => change({ enabled })} />
    </Row>
  );
}

function Management({ group }: { group: ToolGroup }): ReactNode {
  const path = { id: group.id };
  const save = (typed: (name: string) => string): Promise<unknown> =>
    call("put", "/v1/tool-groups/{id}/server", { path, body: serverIn(typed) });
  const remove = async (): Promise<unknown> =>
    (await confirm({
      title: t.removeTitle(group.name),
      text: group.pluginId ? t.removePlugins : t.removeOwn,
      yes: common.remove,
    })) && call("delete", "/v1/tool-groups/{id}", { path });
  return (
    <div className="cluster">
      {group.state !== "disconnected" && (
        <Button action={() => call("post", "/v1/tool-groups/{id}/connection", { path })}>
          {t.reconnect}
        </Button>
      )}
      {group.kind === "server" && (
        <DialogButton text={t.editServer} title={group.name}>
          {(close) => (
            <Form submit={common.save} action={(typed) => save(typed).then(close)} onCancel={close}>
              <ServerFields group={group} />
            </Form>
          )}
        </DialogButton>
      )}
      <DialogButton text={t.log} title={group.name}>
        {() => (
          <ol className="stack tight">
            {[...group.log.entries()].reverse().map(([place, { at, isError, message }]) => (
              <li key={place} className={isError ? "wrong" : undefined}>
                <small className="muted">{moment(at)}</small> {message}
              </li>
            ))}
          </ol>
        )}
      </DialogButton>
      <Button kind="quiet" action={remove}>
        {common.remove}
      </Button>
    </div>
  );
}
