import type { ReactNode } from "react";
import { call } from "../api/client";
import { keepSession } from "../shell/session";
import { Form, Input } from "../ui/Form";
import { useTitle } from "../ui/Page";
import { common } from "../ui/words";
import { t } from "./words";

export function Panel({
  title,
  text,
  children,
}: {
  title: string;
  text?: string;
  children: ReactNode;
}): ReactNode {
  useTitle(title);
  return (
    <div className="panel stack">
      <div className="heading">
        <h1>{title}</h1>
        {text && <p className="muted">{text}</p>}
      </div>
      {children}
    </div>
  );
}

export function SignUp({ invitation, then }: { invitation?: string; then(): unknown }): ReactNode {
  async function signUp(typed: (name: string) => string): Promise<void> {
    const body = {
      email: typed("email"),
      password: typed("password"),
      name: typed("name").trim() || null,
      invitation,
    };
    await keepSession(await call("post", "/v1/accounts", { body }));
    await then();
  }
  return (
    <Form submit={t.createAccount} action={signUp}>
      <Input name="name" label={t.yourName} hint={t.optional} autoComplete="name" />
      <Input
        name="email"
        label={common.email}
        inputMode="email"
        autoComplete="username"
        autoCapitalize="none"
        required
      />
      <Input
        name="password"
        label={common.password}
        hint={t.passwordHint}
        type="password"
        autoComplete="new-password"
        required
      />
    </Form>
  );
}
