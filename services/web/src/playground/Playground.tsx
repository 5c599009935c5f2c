import "./playground.css";
import { useSuspenseQuery } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { useList } from "../api/queries";
import { placeOf } from "../chat/cards/CustomCard";
import { Button } from "../ui/Button";
import { confirm, confirmDiscarding } from "../ui/Confirm";
import { optionsOf } from "../ui/Form";
import { Notice, Page } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { toast } from "../ui/Toast";
import { useUnsaved } from "../ui/unsaved";
import { common } from "../ui/words";
import { Editor } from "./Editor";
import { type Args, fieldsOf } from "./fields";
import { History } from "./History";
import { Install } from "./Install";
import { Outcome, saveFile, type Trial } from "./Outcome";
import { formIn, RunForm, settingsIn } from "./RunForm";
import basic from "./templates/basic.tsx.txt?raw";
import chart from "./templates/chart.tsx.txt?raw";
import network from "./templates/network.tsx.txt?raw";
import { inspect, useInspection } from "./useInspection";
import { t, templateNames } from "./words";

const TEMPLATES: Record<string, string> = { basic, network, chart };

export function Playground(): ReactNode {
  const [{ place: placeName, name }] = useFilters();
  const place = placeOf(placeName);
  const opened = useSuspenseQuery({
    queryKey: ["playground", place, name],
    queryFn: async () =>
      place && name ? call("get", "/v1/tools/{place}/{name}", { path: { place, name } }) : null,
  }).data;
  return <Workbench opened={opened ?? undefined} />;
}

function Workbench({ opened }: { opened?: Schemas["CustomTool"] }): ReactNode {
  const [source, setSource] = useState(opened?.source ?? basic);
  /** The last text that can be had again. */
  const [kept, setKept] = useState(source);
  const [filled, setFilled] = useState({ args: {} as Args, at: 0 });
  const [trial, setTrial] = useState<Trial>();
  const [holder, picker] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  const { tool, fault } = useInspection(source);
  const [entries, navigate] = [useList("/v1/playground-entries"), useNavigate()];
  const saved = useUnsaved(source !== kept);
  const fill = (args: Args): void => setFilled({ args, at: Date.now() });

  async function replace(text: string): Promise<boolean> {
    if (source !== kept && !(await confirmDiscarding())) return false;
    for (const set of [setSource, setKept]) set(text);
    return true;
  }

  async function run(args: Args, text = source): Promise<void> {
    setTrial(undefined);
    const settings = settingsIn(formIn(holder));
    const begun = { at: Date.now(), args, tool: await inspect(text) };
    setTrial(begun);
    const run = await call("post", "/v1/tools/run", { body: { source: text, args, ...settings } }).catch(
      (error) => {
        setTrial(undefined);
        throw error;
      },
    );
    setTrial({ ...begun, run });
    const entry = { toolName: begun.tool.details.name, label: run.status, args, source: text };
    // A bundle may be too large for the history.
    await call("post", "/v1/playground-entries", { body: entry }).then(
      () => setKept(text),
      () => {},
    );
  }

  async function replay({ source: text, args }: Schemas["NewPlaygroundEntry"]): Promise<void> {
    if (!text || !(await replace(text))) return;
    fill(args);
    await run(args, text);
  }

  async function remove({ place, details: { name } }: Schemas["CustomTool"]): Promise<void> {
    if (!(await confirm({ title: t.removeTitle(name), text: t.removeText, yes: common.remove }))) return;
    await call("delete", "/v1/tools/{place}/{name}", { path: { place, name } });
    saved();
    await navigate("/settings/tools");
  }

  function installed({ details }: Schemas["CustomTool"]): void {
    setKept(source);
    toast(t.installed(details.name));
  }

  const actions = (
    <>
      <select
        className="filter"
        aria-label={t.template}
        value=""
        onChange={({ target }) => replace(TEMPLATES[target.value] ?? "")}
      >
        <option value="" disabled>
          {t.template}
        </option>
        {optionsOf(templateNames)}
      </select>
      <input
        ref={picker}
        type="file"
        accept=".ts,.tsx,.mts,.js,.jsx,.mjs"
        hidden
        onChange={async ({ target }) => {
          const text = await target.files?.[0]?.text();
          target.value = "";
          if (text !== undefined) await replace(text.replaceAll("\r\n", "\n"));
        }}
      />
      <Button kind="quiet" icon={Upload} label={t.upload} onClick={() => picker.current?.click()} />
      <Button
        kind="quiet"
        icon={Download}
        label={t.download}
        onClick={() => saveFile(`${tool?.details.name ?? "tool"}.tsx`, source)}
      />
      {opened && <Button action={() => remove(opened)}>{common.remove}</Button>}
      {tool && <Install source={source} details={tool.details} opened={opened} onInstalled={installed} />}
    </>
  );
  const runs = entries.filter(({ entry }) => entry.source);
  const presets = entries.filter(({ entry }) => !entry.source && entry.toolName === tool?.details.name);
  return (
    <Page title={t.title} back={{ to: "/settings/tools", label: t.tools }} actions={actions} wide>
      <div className="playground">
        <div className="stack">
          <Editor source={source} fields={fieldsOf(tool?.details)} fault={fault} onChange={setSource} />
          <div role="status">{fault && <Notice warning>{fault}</Notice>}</div>
        </div>
        <div className="stack">
          <RunForm details={tool?.details} {...{ holder, presets, filled, fill, run }} />
          {trial && <Outcome key={trial.at} trial={trial} />}
        </div>
      </div>
      {runs.length > 0 && <History runs={runs} replay={replay} />}
    </Page>
  );
}
