import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { call, hasCode, type Schemas } from "../api/client";
import { read } from "../api/queries";
import { siteUrl, workspaceUrl } from "../api/site";
import { SignIn } from "../shell/SignIn";
import { goTo } from "../shell/session";
import { Button } from "../ui/Button";
import { explain, Failure } from "../ui/Failure";
import { Form } from "../ui/Form";
import { roleRights, roles } from "../ui/words";
import { Panel, SignUp } from "./SignUp";
import { t } from "./words";

const ONCE = { refetchOnWindowFocus: false, refetchOnReconnect: false };

/** An invitation's link, or the first account's. */
export function Join(): ReactNode {
  const invitation = new URLSearchParams(location.search).get("invitation") ?? "";
  const preview = useQuery({
    queryKey: ["invitation"],
    queryFn: () => call("post", "/v1/invitation-previews", { body: { invitation } }),
    ...ONCE,
  });
  const me = useQuery({ ...read("/v1/me"), ...ONCE });
  const [wish, setWish] = useState<"sign in" | "sign up">();

  if (hasCode(preview.error, "invitation_invalid")) {
    return (
      <Panel title={t.deadLink} text={explain(preview.error)}>
        <a className="button" href={siteUrl()}>
          {t.home}
        </a>
      </Panel>
    );
  }
  if (!preview.data || me.isPending)
    return preview.error && <Failure error={preview.error} retry={preview.refetch} />;
  const { workspace } = preview.data;
  if (!workspace) {
    return (
      <Panel title={t.firstAccount} text={t.firstAccountText}>
        <SignUp invitation={invitation} then={() => goTo()} />
      </Panel>
    );
  }

  const arrive = (): Promise<never> => goTo(workspaceUrl(workspace.id));
  async function accept(): Promise<void> {
    await call("post", "/v1/memberships", { body: { invitation } }).catch((error: unknown) => {
      if (!hasCode(error, "already_member")) throw error;
    });
    await arrive();
  }
  const user = wish ? undefined : (me.data as Schemas["UserIdentity"] | undefined)?.user;
  const isSigningIn = wish === "sign in";
  return (
    <Panel
      title={t.joinNamed(workspace.name)}
      text={t.invitedAs(roles[workspace.role], roleRights[workspace.role])}
    >
      {user ? (
        <Form submit={t.joinAs(user.email)} action={accept} />
      ) : isSigningIn ? (
        <SignIn then={accept} />
      ) : (
        <SignUp invitation={invitation} then={arrive} />
      )}
      <Button kind="quiet" onClick={() => setWish(isSigningIn ? "sign up" : "sign in")}>
        {user ? t.otherAccount : isSigningIn ? t.signUp : t.haveAccount}
      </Button>
    </Panel>
  );
}
