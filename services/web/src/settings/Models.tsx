import type { ReactNode } from "react";
import { call, type Schemas } from "../api/client";
import { useList } from "../api/queries";
import { dotted } from "../language/format";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { DialogButton } from "../ui/DialogButton";
import { Form, Input } from "../ui/Form";
import { Row, Section } from "../ui/Page";
import { common } from "../ui/words";
import { Settings } from "./Settings";
import { models as t } from "./words";

export function Models(): ReactNode {
  const assigned = useList("/v1/ai/models");
  const plugins = useList("/v1/installations");
  const quotas = useList("/v1/ai/quotas").flatMap((quota) => {
    const plugin = plugins.find(({ pluginId }) => pluginId === quota.pluginId);
    const matters =
      quota.totalRequests > 0 || plugin?.requestedPermissions.includes("ai:flashcardGeneration");
    return matters ? [{ ...quota, name: plugin?.name ?? quota.pluginId }] : [];
  });
  return (
    <Settings>
      <p className="muted">{t.intro}</p>
      <ul className="rows">
        {(["flashcardGeneration", "chat"] as const).map((purpose) => (
          <Model key={purpose} purpose={purpose} model={assigned.find((it) => it.purpose === purpose)} />
        ))}
      </ul>
      <Section title={t.quotas} text={t.quotasText}>
        {quotas.length === 0 && <p className="muted">{t.noQuotas}</p>}
        <ul className="rows">
          {quotas.map((quota) => (
            <Quota key={quota.pluginId} quota={quota} />
          ))}
        </ul>
      </Section>
    </Settings>
  );
}

function Model({
  purpose,
  model,
}: {
  purpose: Schemas["ModelPurpose"];
  model?: Schemas["ModelAssignment"];
}): ReactNode {
  const path = { purpose };
  const assign = (typed: (name: string) => string): Promise<unknown> =>
    call("put", "/v1/ai/models/{purpose}", {
      path,
      body: {
        baseUrl: typed("baseUrl").trim(),
        model: typed("model").trim(),
        apiKey: typed("apiKey").trim() || null,
      },
    });
  const forget = async (): Promise<unknown> =>
    (await confirm({ title: t.forgetTitle, text: t.forgetText, yes: common.remove })) &&
    call("delete", "/v1/ai/models/{purpose}", { path });
  return (
    <Row
      title={t[purpose]}
      text={model ? dotted(model.model, model.baseUrl, model.hasApiKey && t.hasKey) : t.none}
    >
      <DialogButton text={model ? t.change : t.choose} title={t[purpose]}>
        {(close) => (
          <Form submit={common.save} action={(typed) => assign(typed).then(close)} onCancel={close}>
            <Input
              name="baseUrl"
              label={t.baseUrl}
              inputMode="url"
              placeholder="https://api.example.com/v1"
              defaultValue={model?.baseUrl}
              required
            />
            <Input name="model" label={t.model} autoCapitalize="none" defaultValue={model?.model} required />
            <Input
              name="apiKey"
              label={t.apiKey}
              hint={model?.hasApiKey ? t.keyAgain : t.noKeyNeeded}
              type="password"
              autoComplete="new-password"
              required={model?.hasApiKey}
            />
          </Form>
        )}
      </DialogButton>
      {model && (
        <Button kind="quiet" action={forget}>
          {common.remove}
        </Button>
      )}
    </Row>
  );
}

function Quota({ quota }: { quota: Schemas["Quota"] & { name: string } }): ReactNode {
  const { pluginId, name, requestsPerDay } = quota;
  const save = (typed: (name: string) => string): Promise<unknown> =>
    call("put", "/v1/ai/quotas/{pluginId}", {
      path: { pluginId },
      body: { requestsPerDay: Number(typed("requestsPerDay")) },
    });
  return (
    <Row
      title={name}
      text={dotted(
        t.usage(quota.requestsToday, requestsPerDay),
        t.totals(quota.totalRequests, quota.totalTokens),
      )}
    >
      <DialogButton text={t.change} title={name}>
        {(close) => (
          <Form submit={common.save} action={(typed) => save(typed).then(close)} onCancel={close}>
            <Input
              name="requestsPerDay"
              label={t.perDay}
              type="number"
              min={0}
              max={1_000_000}
              defaultValue={requestsPerDay}
              required
            />
          </Form>
        )}
      </DialogButton>
    </Row>
  );
}
