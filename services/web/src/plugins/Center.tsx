import "./plugins.css";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { LinkButton } from "../ui/Button";
import { Page, Tabs } from "../ui/Page";
import { t } from "./words";

export function Center({ children }: { children: ReactNode }): ReactNode {
  const { user, isOwner } = useMe();
  const actions = isOwner && (
    <>
      <LinkButton kind="quiet" to="/device">
        {t.enterCode}
      </LinkButton>
      <LinkButton icon={Plus} to="/plugins/new">
        {t.addOwn}
      </LinkButton>
    </>
  );
  return (
    <Page title={places.plugins} actions={actions} wide>
      <Tabs
        label={places.plugins}
        tabs={[
          ["/plugins", t.browse],
          ["/plugins/installed", t.installed],
          ["/plugins/publishing", t.publish],
          user.administrator && ["/plugins/review", t.reviewQueue],
        ]}
      />
      {children}
    </Page>
  );
}
