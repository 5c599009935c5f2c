import { useQuery } from "@tanstack/react-query";
import { Blocks, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { list, usePages } from "../api/queries";
import { dotted } from "../language/format";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { Emblem } from "../ui/Emblem";
import { Empty } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { Search, useFilters } from "../ui/Search";
import { common } from "../ui/words";
import { Center } from "./Center";
import { isReadwise } from "./Readwise";
import { categories, readwise, t } from "./words";

export function Catalog(): ReactNode {
  const [{ q, category }, change] = useFilters();
  const { isOwner } = useMe();
  const plugins = usePages("/v1/catalog", {
    query: { q, category: category as Schemas["Category"] | undefined },
  });
  const installed = useQuery(list("/v1/installations")).data ?? [];
  const offersReadwise =
    (category ?? "sync") === "sync" &&
    `${readwise.name} ${readwise.description}`.toLowerCase().includes(q?.trim().toLowerCase() ?? "");
  const empty =
    q || category ? (
      !offersReadwise && <Empty icon={SearchX} title={common.nothingFound} text={common.nothingFoundHint} />
    ) : (
      <Empty icon={Blocks} title={t.emptyCatalog} text={t.emptyCatalogText}>
        {isOwner && (
          <LinkButton kind="primary" to="/plugins/new">
            {t.addOwn}
          </LinkButton>
        )}
        <LinkButton to="/plugins/publishing">{t.publish}</LinkButton>
      </Empty>
    );
  return (
    <Center>
      <div className="stack tight">
        <Search label={t.search} value={q} onSearch={(q) => change({ q })} />
        <fieldset className="cluster chips" aria-label={t.categories}>
          {Object.entries({ "": common.all, ...categories }).map(([value, name]) => (
            <Button
              key={value}
              kind="quiet"
              aria-pressed={value === (category ?? "")}
              onClick={() => change({ category: value })}
            >
              {name}
            </Button>
          ))}
        </fieldset>
      </div>
      {offersReadwise && (
        <ul className="catalog built-in">
          <Entry
            to="/plugins/readwise"
            name={readwise.name}
            description={readwise.description}
            facts={readwise.builtIn}
            isInstalled={installed.some(isReadwise)}
          />
        </ul>
      )}
      <Paged pages={plugins} className="catalog" empty={empty}>
        {({ id, name, description, version, installCount }) => (
          <Entry
            key={id}
            to={`/plugins/catalog/${id}`}
            name={name}
            description={description}
            facts={dotted(version, t.installs(installCount))}
            isInstalled={installed.some((it) => it.pluginId === id && it.origin === "catalog")}
          />
        )}
      </Paged>
    </Center>
  );
}

function Entry(props: {
  to: string;
  name: string;
  description: string;
  facts: string;
  isInstalled: boolean;
}): ReactNode {
  const { to, name, description, facts, isInstalled } = props;
  return (
    <li className="panel">
      <Emblem name={name} />
      <div className="heading">
        <h2>
          <Link className="covering" to={to}>
            {name}
          </Link>
        </h2>
        <p className="muted">{description}</p>
        <small className="spread muted">
          {facts}
          {isInstalled && <span className="badge good">{t.installed}</span>}
        </small>
      </div>
    </li>
  );
}
