import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { permissionNames } from "../plugins/words";
import { machinePermissions } from "./words";

export type ToolPermission = Schemas["ToolPermission"];

const NAMES = { ...permissionNames, ...machinePermissions };

/** A checkbox for each, which `grantIn` reads. */
export function Grants({
  asked,
  granted = [],
}: {
  asked: ToolPermission[];
  granted?: ToolPermission[];
}): ReactNode {
  return asked.map((it) => (
    <label key={it} className="check">
      <input type="checkbox" name="grant" value={it} defaultChecked={granted.includes(it)} /> {NAMES[it]}
    </label>
  ));
}
