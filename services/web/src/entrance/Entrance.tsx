// What is shown outside any workspace.

import "./entrance.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { read } from "../api/queries";
import { siteUrl } from "../api/site";
import { LANGUAGES, language, switchLanguage } from "../language/words";
import { SignIn } from "../shell/SignIn";
import { type Arrival, goTo, signOut } from "../shell/session";
import { t as shell } from "../shell/words";
import { Button } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { Form, Input, optionsOf } from "../ui/Form";
import logo from "../ui/logo.svg";
import { Toast } from "../ui/Toast";
import { common } from "../ui/words";
import { Join } from "./Join";
import { Panel, SignUp } from "./SignUp";
import { t } from "./words";

export function Entrance({ arrival }: { arrival: Arrival }): ReactNode {
  return (
    <main className="entrance">
      <header>
        <img src={logo} alt="" width={44} height={44} />
        <p className="brand">Excerpta</p>
        <p className="muted">{t.motto}</p>
      </header>
      {arrival === "invited" ? <Join /> : arrival === "stranger" ? <Stranger /> : <SignedOut />}
      <select
        className="filter"
        aria-label={common.language}
        value={language}
        onChange={(event) => switchLanguage(event.target.value)}
      >
        {optionsOf(LANGUAGES)}
      </select>
      <Toast />
    </main>
  );
}

function SignedOut(): ReactNode {
  const site = useQuery(read("/v1/site"));
  const [wish, setWish] = useState<"sign in" | "sign up">();
  if (!site.data) return site.error && <Failure error={site.error} retry={site.refetch} />;
  const { openSignup, hasAdministrator } = site.data;
  const haveAccount = (
    <Button kind="quiet" onClick={() => setWish("sign in")}>
      {t.haveAccount}
    </Button>
  );
  if (wish === "sign up") {
    return (
      <Panel title={t.signUp}>
        <SignUp then={() => goTo(location.href)} />
        {haveAccount}
      </Panel>
    );
  }
  if (!hasAdministrator && !openSignup && !wish) {
    const follow = (link: string): Promise<never> =>
      goTo(siteUrl(`join?invitation=${link.split("=").at(-1)?.trim()}`));
    return (
      <Panel title={t.welcome} text={t.firstRun}>
        <Form submit={t.goOn} action={(typed) => follow(typed("link"))}>
          <Input name="link" label={t.link} autoComplete="off" required />
        </Form>
        {haveAccount}
      </Panel>
    );
  }
  return (
    <Panel title={t.signIn}>
      <SignIn then={() => goTo(location.href)} />
      {openSignup ? (
        <Button kind="quiet" onClick={() => setWish("sign up")}>
          {t.signUp}
        </Button>
      ) : (
        <small className="muted">{t.byInvitation}</small>
      )}
    </Panel>
  );
}

function Stranger(): ReactNode {
  return (
    <Panel title={t.stranger} text={t.strangerText}>
      <a className="button primary" href={siteUrl()}>
        {shell.ownWorkspace}
      </a>
      <Button kind="quiet" action={signOut}>
        {t.otherAccount}
      </Button>
    </Panel>
  );
}
