// A package as the catalog and the review queue both show it.

import "./plugins.css";
import { Fragment, type ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Section } from "../ui/Page";
import { Prose } from "../ui/Prose";
import { useFilters } from "../ui/Search";
import { Permissions } from "./Permissions";
import { categories, t } from "./words";

interface Props {
  plugin: Pick<Schemas["Submission"], "permissions" | "keywords" | "categories"> & {
    readmeHtml?: string;
    changelogHtml?: string | null;
  };
  facts: [name: string, value: ReactNode][];
  /** A third thing to look at, after the README and the changelog. */
  other: { id: string; name: string; view: ReactNode };
}

export function Package({ plugin, facts, other }: Props): ReactNode {
  const [{ tab }, change] = useFilters();
  const readme = { id: "", name: t.readme, view: <Prose html={plugin.readmeHtml ?? ""} /> };
  const changelog = plugin.changelogHtml
    ? [{ id: "changelog", name: t.changelog, view: <Prose html={plugin.changelogHtml} /> }]
    : [];
  const tabs = [readme, ...changelog, other];
  const shown = tabs.find(({ id }) => id === tab) ?? readme;
  const allFacts: Props["facts"] = [
    ...facts,
    [t.categories, plugin.categories.map((it) => categories[it]).join(", ")],
    [t.keywords, plugin.keywords.join(", ")],
  ];
  return (
    <div className="columns package">
      <div className="stack">
        <div className="tabs">
          {tabs.map(({ id, name }) => (
            <button
              key={id}
              type="button"
              aria-current={id === shown.id || undefined}
              onClick={() => change({ tab: id })}
            >
              {name}
            </button>
          ))}
        </div>
        {shown.view}
      </div>
      <aside className="stack" aria-label={t.about}>
        <Section title={t.about}>
          <dl className="facts">
            {allFacts.map(
              ([name, value]) =>
                value && (
                  <Fragment key={name}>
                    <dt>{name}</dt>
                    <dd>{value}</dd>
                  </Fragment>
                ),
            )}
          </dl>
        </Section>
        <Section title={t.permissions}>
          <Permissions asked={plugin.permissions} />
        </Section>
      </aside>
    </div>
  );
}
