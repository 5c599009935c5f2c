import { ChevronLeft, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, NavLink } from "react-router";
import { common } from "./words";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Excerpta`;
  }, [title]);
}

interface PageProps {
  title: string;
  subtitle?: ReactNode;
  emblem?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

export function Page({ title, subtitle, emblem, back, actions, wide, children }: PageProps): ReactNode {
  useTitle(title);
  return (
    <div className={wide ? "page wide" : "page"}>
      {back && (
        <Link className="back" to={back.to}>
          <ChevronLeft />
          <span className="one-line">{back.label}</span>
        </Link>
      )}
      <header className="page-header">
        {emblem}
        <div className="heading">
          <h1 dir="auto" tabIndex={-1} title={title.length > 60 ? title : undefined}>
            {title}
          </h1>
          {subtitle && <p className="muted">{subtitle}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  text?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, text, actions, children }: SectionProps): ReactNode {
  return (
    <section className="section">
      <header>
        <div className="heading">
          <h2>{title}</h2>
          {text && <p className="muted">{text}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty(props: {
  icon: LucideIcon;
  title: string;
  text?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.text && <p className="muted">{props.text}</p>}
      {props.children && <div className="cluster">{props.children}</div>}
    </div>
  );
}

export function Notice(props: { warning?: boolean; actions?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={props.warning ? "notice warning" : "notice"}>
      {props.warning ? <TriangleAlert /> : <Info />}
      <p>{props.children}</p>
      {props.actions && <div className="cluster">{props.actions}</div>}
    </div>
  );
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: ([to: string, name: string] | false)[];
}): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(
        (tab) =>
          tab && (
            <NavLink key={tab[0]} to={tab[0]} end>
              {tab[1]}
            </NavLink>
          ),
      )}
    </nav>
  );
}

interface RowProps {
  title: ReactNode;
  to?: string;
  text?: ReactNode;
  emblem?: ReactNode;
  children?: ReactNode;
}

/** An item of a `ul.rows`. With `to`, all of it is the link. */
export function Row({ title, to, text, emblem, children }: RowProps): ReactNode {
  return (
    <li className="row">
      {emblem}
      <div className="heading">
        <strong className="two-lines">
          {to ? (
            <Link className="covering" to={to}>
              {title}
            </Link>
          ) : (
            title
          )}
        </strong>
        {text && <p className="muted">{text}</p>}
      </div>
      {children && <div className="cluster">{children}</div>}
    </li>
  );
}

export function Loading({ label = common.loading }: { label?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      <span className="spinner" /> {label}
    </p>
  );
}
