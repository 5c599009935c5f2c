import { Compass } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useRouteError } from "react-router";
import { hasCode } from "../api/client";
import { cache } from "../api/queries";
import { LinkButton } from "../ui/Button";
import { errors } from "../ui/errorWords";
import { Failure } from "../ui/Failure";
import { Empty, useTitle } from "../ui/Page";
import { t } from "./words";

export function NoPage(): ReactNode {
  useTitle(t.noPage);
  return (
    <div className="page">
      <Empty icon={Compass} title={t.noPage} text={errors.not_found}>
        <LinkButton to="/">{t.toLibrary}</LinkButton>
      </Empty>
    </div>
  );
}

/** In place of a view that could not be shown. */
export function Crash(): ReactNode {
  const error = useRouteError();
  // A failed read would otherwise fail the view again, without asking, when the user comes back.
  useEffect(
    () => cache.removeQueries({ type: "inactive", predicate: (query) => query.state.error === error }),
    [error],
  );
  if (hasCode(error, "not_found")) return <NoPage />;
  return (
    <div className="page">
      <Failure error={error} retry={() => location.reload()} />
    </div>
  );
}
