import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import { list } from "../api/queries";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/Page";
import { useMe } from "./session";
import { t } from "./words";

/** The card sessions that plugins have opened. The change stream does not tell of them. */
export function Proposals(): ReactNode {
  const { canEdit } = useMe();
  const sessions =
    useQuery({ ...list("/v1/card-sessions"), enabled: canEdit, refetchInterval: 15_000 }).data ?? [];
  const installed = useQuery({ ...list("/v1/installations"), enabled: sessions.length > 0 }).data;
  const { pathname } = useLocation();
  if (sessions.length === 0 || /^\/(card-sessions|review)/.test(pathname)) return null;
  return (
    <div className="banners">
      {sessions.map(({ id, pluginId }) => (
        <Notice key={id} actions={<LinkButton to={`/card-sessions/${id}`}>{t.open}</LinkButton>}>
          {t.proposal(installed?.find((it) => it.pluginId === pluginId)?.name ?? pluginId)}
        </Notice>
      ))}
    </div>
  );
}
