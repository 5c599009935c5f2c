import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { usePages } from "../api/queries";
import { dotted, moment } from "../language/format";
import { permissionNames } from "../plugins/words";
import { Empty, Row } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { roles } from "../ui/words";
import { Settings } from "./Settings";
import { auditActions, audit as t } from "./words";

function detailsOf({
  pluginId,
  version,
  enabled,
  permissions,
  tokenName,
  role,
  sourceKey,
  excerptCount,
  member,
}: Schemas["AuditEvent"]): string {
  return dotted(
    member && (member.email ?? t.someone),
    role && roles[role],
    pluginId,
    version,
    typeof enabled === "boolean" && (enabled ? t.enabled : t.disabled),
    permissions && (permissions.map((it) => permissionNames[it]).join(", ") || t.noPermissions),
    tokenName,
    sourceKey,
    typeof excerptCount === "number" && t.excerpts(excerptCount),
  );
}

export function AuditLog(): ReactNode {
  const events = usePages("/v1/audit-log", { query: { limit: 50 } });
  return (
    <Settings>
      <Paged pages={events} empty={<Empty icon={ScrollText} title={t.empty} text={t.emptyText} />}>
        {(event) => (
          <Row key={event.id} title={auditActions[event.action]} text={detailsOf(event)}>
            <small className="muted">{dotted(event.actor.email ?? t.someone, moment(event.at))}</small>
          </Row>
        )}
      </Paged>
    </Settings>
  );
}
