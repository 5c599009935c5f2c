import { useParams } from "react-router";

/** The `:id` in the view's path. */
export function useId(): string {
  return useParams().id ?? "";
}
