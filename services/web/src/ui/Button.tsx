import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link, type To } from "react-router";
import { useAction, type Work } from "./action";

interface Look {
  kind?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** For a button that shows only its icon. */
  label?: string;
}

interface ButtonProps extends Look, ComponentProps<"button"> {
  /** A call to the service, which the button shows the progress and the failure of. */
  action?: Work;
  isBusy?: boolean;
}

const classOf = ({ kind = undefined, label }: Look): string =>
  `button ${kind ?? ""} ${label ? "square" : ""}`;

export function Button({
  kind,
  icon: Icon,
  label,
  action,
  isBusy,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const [run, isRunning] = useAction();
  return (
    <button
      type="button"
      className={classOf({ kind, label })}
      aria-label={label}
      title={label}
      aria-busy={isBusy || isRunning}
      onClick={action && (() => run(action))}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton(props: Look & { to: To; children?: ReactNode }): ReactNode {
  return (
    <Link className={classOf(props)} to={props.to} aria-label={props.label} title={props.label}>
      {props.icon && <props.icon />}
      {props.children}
    </Link>
  );
}
