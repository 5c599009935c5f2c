import { Ellipsis } from "lucide-react";
import { type ReactNode, useId } from "react";
import { common } from "./words";

/** Its children are links and buttons, and using one closes it. */
export function Menu({ face, children }: { face?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <>
      <button
        type="button"
        className={face ? "button quiet menu-face" : "button quiet square"}
        aria-label={face ? undefined : common.moreActions}
        popoverTarget={id}
      >
        {face ?? <Ellipsis />}
      </button>
      <div
        id={id}
        popover="auto"
        className="menu"
        onClickCapture={(event) => event.currentTarget.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}
