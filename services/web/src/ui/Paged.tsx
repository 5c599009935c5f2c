import type { ReactNode } from "react";
import type { Pages } from "../api/queries";
import { Button } from "./Button";
import { Failure } from "./Failure";
import { Loading } from "./Page";
import { common } from "./words";

interface Props<T> {
  pages: Pages<T>;
  empty?: ReactNode;
  className?: string;
  /** Gives an `li`. */
  children(item: T): ReactNode;
}

export function Paged<T>({ pages, empty, className = "rows", children }: Props<T>): ReactNode {
  if (!pages.data) return pages.error ? <Failure error={pages.error} retry={pages.refetch} /> : <Loading />;
  if (pages.data.length === 0) return empty;
  return (
    <div className="stack">
      <ul className={className}>{pages.data.map(children)}</ul>
      {pages.hasNextPage && (
        <Button kind="quiet" isBusy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
          {pages.isFetchNextPageError ? common.retry : common.more}
        </Button>
      )}
    </div>
  );
}
