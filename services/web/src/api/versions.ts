import { useRef } from "react";
import { hasCode } from "./client";

type Save = <T>(send: (headers: HeadersInit) => Promise<T>) => Promise<T>;

/** Saves over the version that an editor opened. Once the user has been told of a newer one, they may replace it. */
export function useVersion(opened: number | undefined): Save {
  const version = useRef(opened);
  return (send) =>
    send(version.current === undefined ? {} : { "If-Match": `"${version.current}"` }).catch(
      (error: unknown) => {
        if (hasCode(error, "precondition_failed")) version.current = undefined;
        throw error;
      },
    );
}
