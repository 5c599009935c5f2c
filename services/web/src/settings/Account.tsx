import type { ReactNode } from "react";
import { call } from "../api/client";
import { usePages } from "../api/queries";
import { date, dotted, moment } from "../language/format";
import { LANGUAGES, language, switchLanguage } from "../language/words";
import { recall } from "../preferences";
import { goTo, signOut, useMe } from "../shell/session";
import { switchTheme } from "../shell/theme";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Emblem } from "../ui/Emblem";
import { Form, Input, optionsOf, Select } from "../ui/Form";
import { Row, Section } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { toast } from "../ui/Toast";
import { common } from "../ui/words";
import { Settings } from "./Settings";
import { account as t } from "./words";

export function Account(): ReactNode {
  const { user } = useMe();
  const name = user.name ?? user.email;
  return (
    <Settings>
      <ul className="rows">
        <Row
          emblem={<Emblem name={name} />}
          title={name}
          text={dotted(user.name && user.email, user.administrator && t.administrator)}
        >
          <Button action={signOut}>{t.signOut}</Button>
        </Row>
      </ul>
      <Section title={t.appearance} text={t.appearanceText}>
        <div className="form fields">
          <Select
            name="language"
            label={common.language}
            value={language}
            onChange={(event) => switchLanguage(event.target.value)}
          >
            {optionsOf(LANGUAGES)}
          </Select>
          <Select
            name="theme"
            label={t.theme}
            defaultValue={recall("theme")}
            onChange={(event) => switchTheme(event.target.value)}
          >
            {optionsOf({ "": t.system, light: t.light, dark: t.dark })}
          </Select>
        </div>
      </Section>
      <Password email={user.email} />
      <Sessions />
      <Deletion />
    </Settings>
  );
}

function Password({ email }: { email: string }): ReactNode {
  async function change(typed: (name: string) => string, form: HTMLFormElement): Promise<void> {
    await call("put", "/v1/me/password", {
      body: { currentPassword: typed("currentPassword"), newPassword: typed("newPassword") },
    });
    form.reset();
    toast(t.passwordChanged);
  }
  return (
    <Section title={common.password} text={t.passwordText}>
      <Form submit={t.changePassword} action={change}>
        <input autoComplete="username" value={email} readOnly hidden />
        <Input
          name="currentPassword"
          label={t.currentPassword}
          type="password"
          autoComplete="current-password"
          required
        />
        <Input
          name="newPassword"
          label={t.newPassword}
          type="password"
          autoComplete="new-password"
          required
        />
      </Form>
    </Section>
  );
}

function Sessions(): ReactNode {
  const sessions = usePages("/v1/sessions");
  return (
    <Section title={t.sessions}>
      <Paged pages={sessions}>
        {({ id, createdAt, expiresAt, current }) => (
          <Row key={id} title={t.signedIn(moment(createdAt))} text={t.until(date(expiresAt))}>
            {current ? (
              <span className="badge good">{t.thisBrowser}</span>
            ) : (
              <Button kind="quiet" action={() => call("delete", "/v1/sessions/{id}", { path: { id } })}>
                {t.end}
              </Button>
            )}
          </Row>
        )}
      </Paged>
    </Section>
  );
}

function Deletion(): ReactNode {
  async function deleteAccount(typed: (name: string) => string): Promise<void> {
    await call("post", "/v1/me/deletion", { body: { password: typed("password") } });
    await goTo();
  }
  return (
    <Section title={t.deletion} text={t.deletionText}>
      <div>
        <DialogButton kind="danger" text={t.deleteAccount} title={t.deletion}>
          {(close) => (
            <Form kind="danger" submit={t.deleteForGood} action={deleteAccount} onCancel={close}>
              <p>{t.deletionText}</p>
              <Input
                name="password"
                label={common.password}
                type="password"
                autoComplete="current-password"
                required
              />
            </Form>
          )}
        </DialogButton>
      </div>
    </Section>
  );
}
