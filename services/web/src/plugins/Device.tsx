// Approving the code that a plugin shows.

import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleSlash } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { read } from "../api/queries";
import { dotted } from "../language/format";
import { useMe } from "../shell/session";
import { Button, LinkButton } from "../ui/Button";
import { Emblem } from "../ui/Emblem";
import { explain } from "../ui/Failure";
import { Form, Input } from "../ui/Form";
import { Empty, Loading, Notice, Page } from "../ui/Page";
import { useFilters } from "../ui/Search";
import { adopting, grantIn, Permissions } from "./Permissions";
import { t } from "./words";

export function Device(): ReactNode {
  const [{ code = "" }, change] = useFilters();
  const { isOwner } = useMe();
  const [decision, setDecision] = useState<"approved" | "refused">();
  const request = useQuery({
    ...read("/v1/device-requests/{code}", { path: { code } }),
    enabled: isOwner && code !== "" && !decision,
    // What the user is reading must be what they approve.
    staleTime: "static",
    gcTime: 0,
  });

  if (decision) {
    return (
      <Page title={t.connect}>
        <Empty
          icon={decision === "approved" ? CircleCheck : CircleSlash}
          title={t[decision]}
          text={t[`${decision}Text`]}
        >
          <LinkButton to="/plugins/installed">{t.installed}</LinkButton>
        </Empty>
      </Page>
    );
  }
  if (request.data) return <Consent code={code} request={request.data} onDecide={setDecision} />;
  return (
    <Page title={t.connect}>
      <div className="narrow stack">
        {request.error && (
          <Notice warning>
            {hasCode(request.error, "not_found") ? t.wrongCode : explain(request.error)}
          </Notice>
        )}
        {!isOwner ? (
          <Notice>{t.ownersOnly}</Notice>
        ) : request.isLoading ? (
          <Loading />
        ) : (
          <Form
            submit={t.goOn}
            action={(typed) => (typed("code") === code ? request.refetch() : change({ code: typed("code") }))}
          >
            <Input
              name="code"
              label={t.code}
              defaultValue={code}
              autoComplete="off"
              autoCapitalize="characters"
              required
            />
          </Form>
        )}
      </div>
    </Page>
  );
}

interface ConsentProps {
  code: string;
  request: Schemas["DeviceRequest"];
  onDecide(decision: "approved" | "refused"): void;
}

function Consent({ code, request, onDecide }: ConsentProps): ReactNode {
  const { workspace } = useMe();
  const { name, pluginId, version, deviceName } = request;
  const path = { code };
  async function approve(_: unknown, form: HTMLFormElement): Promise<void> {
    const body = { version, grant: grantIn(form) };
    if (
      await adopting((adopt) =>
        call("post", "/v1/device-requests/{code}/approval", { path, body: { ...body, adopt } }),
      )
    )
      onDecide("approved");
  }
  async function refuse(): Promise<void> {
    await call("delete", "/v1/device-requests/{code}", { path });
    onDecide("refused");
  }
  return (
    <Page
      title={t.connectNamed(name)}
      subtitle={dotted(pluginId, version, deviceName && t.runsOn(deviceName))}
      emblem={<Emblem name={name} kind="large" />}
    >
      <Form
        className="narrow"
        submit={t.approve}
        action={approve}
        extra={<Button action={refuse}>{t.refuse}</Button>}
      >
        <p className="device-code">{code.toUpperCase()}</p>
        <Notice warning>{t.anyoneCanClaim}</Notice>
        <Permissions
          legend={t.mayDo(workspace.name)}
          asked={request.requestedPermissions}
          granted={request.permissions}
        />
        <small className="muted">{request.installed ? t.sharedGrant : t.willInstall}</small>
      </Form>
    </Page>
  );
}
