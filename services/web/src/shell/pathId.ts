import { useParams } from "react-router";

/** The `:id` in the view's path. */
export function usePathId(): string {
  return useParams().id ?? "";
}
