import type { Schemas } from "../api/client";
import { common } from "../ui/words";

export function noteName({ title, markdown }: Schemas["Note"]): string {
  const firstLine = /[^\s#>*-].*/.exec(markdown)?.[0] ?? common.untitled;
  return title.trim() ? title : [...firstLine.slice(0, 160).replaceAll("**", "")].slice(0, 80).join("");
}
