import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { usePages } from "../api/queries";
import { number } from "../language/format";
import { Emblem } from "../ui/Emblem";
import { Paged } from "../ui/Paged";
import { Search, useFilters } from "../ui/Search";
import { sourceLink, sourceName } from "./links";
import { t } from "./words";

export function Sources({ replace }: { replace?: boolean }): ReactNode {
  const [q, setQ] = useState("");
  const sources = usePages("/v1/library/sources/search", { query: { q } });
  const [{ plugin, source: key }] = useFilters();
  return (
    <div className="sources stack tight">
      <Search label={t.findSource} value={q} onSearch={setQ} />
      <Link to="/" aria-current={key ? undefined : "true"} replace={replace}>
        <strong>{t.allExcerpts}</strong>
      </Link>
      <Paged pages={sources} className="" empty={q && <p className="count">{t.noSources}</p>}>
        {(source) => (
          <li key={sourceLink(source.pluginId, source.key)}>
            <Link
              to={sourceLink(source.pluginId, source.key)}
              aria-current={source.pluginId === plugin && source.key === key ? "true" : undefined}
              replace={replace}
            >
              <Emblem name={sourceName(source)} kind="book" />
              <span className="heading">
                <span className="two-lines">{sourceName(source)}</span>
                <small className="muted one-line">{source.author || source.label}</small>
              </span>
              <span className="size">{number(source.count)}</span>
            </Link>
          </li>
        )}
      </Paged>
    </div>
  );
}
