import { useState } from "react";
import { ApiError, call, hasCode, type Schemas } from "../api/client";
import { markStart } from "../api/live";
import { cache, read, useRead } from "../api/queries";
import { place, siteUrl, workspaceUrl } from "../api/site";
import { recall, remember } from "../preferences";

export type Arrival = "member" | "signed out" | "invited" | "stranger";

/** Finds out who is here, and puts their workspace in the URL. */
export async function enter(): Promise<Arrival> {
  if (place.view === "/join") return "invited";
  const isNamed = place.workspace !== undefined;
  place.workspace ??= recall("workspace");
  try {
    const [{ workspace }] = await Promise.all([cache.fetchQuery(read("/v1/me")), markStart()]);
    place.workspace = workspace.id;
    remember("workspace", workspace.id);
    const query = new URLSearchParams(location.search);
    query.delete("workspace");
    history.replaceState(
      history.state,
      "",
      workspaceUrl(workspace.id, place.view + (query.size ? `?${query}` : "")),
    );
    return "member";
  } catch (error) {
    if (hasCode(error, "token_missing", "token_invalid")) return "signed out";
    if (!hasCode(error, "not_found") || !place.workspace) throw error;
    if (isNamed) return "stranger";
    remember("workspace", "");
    place.workspace = undefined;
    return enter();
  }
}

/** Trades the token for the cookie, and keeps it nowhere. */
export async function keepSession({ token }: Schemas["SignedIn"]): Promise<void> {
  await call("put", "/v1/sessions/current/cookie", { headers: { Authorization: `Bearer ${token}` } });
}

/** Loads the app afresh, so that nothing of one account or workspace stays for the next. */
export function goTo(url = siteUrl()): Promise<never> {
  if (url === location.href) location.reload();
  else location.assign(url);
  return new Promise(() => {});
}

export async function signOut(): Promise<never> {
  await call("delete", "/v1/sessions/current");
  return goTo();
}

interface Me extends Readonly<Schemas["UserIdentity"]> {
  canEdit: boolean;
  isOwner: boolean;
}

export function useMe(): Me {
  const me = useRead("/v1/me") as Schemas["UserIdentity"];
  return { ...me, canEdit: me.role !== "viewer", isOwner: me.role === "owner" };
}

/** For a view that a viewer is never led to, but may have the URL of. A role that is lost later leaves it open. */
export function useEditor(): void {
  const [mayEdit] = useState(useMe().canEdit);
  if (!mayEdit) throw new ApiError({ status: 403, code: "permission_denied" });
}
