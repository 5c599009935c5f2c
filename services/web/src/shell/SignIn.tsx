import type { ReactNode } from "react";
import { call, isSignedOut, type Schemas } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Form, Input } from "../ui/Form";
import { common } from "../ui/words";
import { goTo, keepSession, useMe } from "./session";
import { t } from "./words";

export function SignIn({ email, then }: { email?: string; then(user: Schemas["User"]): unknown }): ReactNode {
  async function signIn(typed: (name: string) => string): Promise<void> {
    const session = await call("post", "/v1/sessions", {
      body: { email: typed("email"), password: typed("password") },
    });
    await keepSession(session);
    await then(session.user);
  }
  return (
    <Form submit={t.signIn} action={signIn}>
      <Input
        name="email"
        label={common.email}
        inputMode="email"
        autoComplete="username"
        autoCapitalize="none"
        defaultValue={email}
        required
      />
      <Input
        name="password"
        label={common.password}
        type="password"
        autoComplete="current-password"
        required
      />
    </Form>
  );
}

/** Over the page, so that nothing on it is lost. */
export function SignInAgain(): ReactNode {
  const { user } = useMe();
  return (
    <Dialog title={t.signInAgain}>
      <p className="muted">{t.stillHere}</p>
      <SignIn email={user.email} then={({ id }) => (id === user.id ? isSignedOut.set(false) : goTo())} />
    </Dialog>
  );
}
