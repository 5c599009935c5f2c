import type { ReactNode } from "react";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Page, Tabs } from "../ui/Page";
import { tabs } from "./words";

export function Settings({ children }: { children: ReactNode }): ReactNode {
  const { isOwner } = useMe();
  return (
    <Page title={places.settings}>
      <Tabs
        label={places.settings}
        tabs={[
          ["/settings", tabs.account],
          ["/settings/workspace", tabs.workspace],
          ["/settings/members", tabs.members],
          ["/settings/ai", tabs.ai],
          ["/settings/tools", tabs.tools],
          isOwner && ["/settings/audit", tabs.audit],
        ]}
      />
      {children}
    </Page>
  );
}
