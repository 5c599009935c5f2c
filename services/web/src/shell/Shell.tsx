import "./shell.css";
import { useIsFetching, useQuery } from "@tanstack/react-query";
import {
  Blocks,
  History,
  Layers,
  LibraryBig,
  MessageCircle,
  NotebookPen,
  SearchIcon,
  Settings,
} from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, Outlet, ScrollRestoration, useLocation, useNavigation } from "react-router";
import { hasCode, isSignedOut } from "../api/client";
import { useLiveUpdates } from "../api/live";
import { list, read } from "../api/queries";
import { siteUrl } from "../api/site";
import { toReview } from "../decks/counts";
import { number } from "../language/format";
import { ExcerptDrawer } from "../library/ExcerptDrawer";
import { Confirmation } from "../ui/Confirm";
import { Notice } from "../ui/Page";
import { Toast } from "../ui/Toast";
import { Finder } from "./Finder";
import { Proposals } from "./Proposals";
import { SignInAgain } from "./SignIn";
import { WorkspaceMenu } from "./WorkspaceMenu";
import { places, t } from "./words";

const SECTIONS = [
  { to: "/", name: places.library, icon: LibraryBig, views: /^\/(import)?$/ },
  { to: "/chat", name: places.chat, icon: MessageCircle, views: /^\/chat/ },
  { to: "/notes", name: places.notes, icon: NotebookPen, views: /^\/notes/ },
  { to: "/decks", name: places.cards, icon: Layers, views: /^\/(decks|card|review|suspended)/ },
  { to: "/history", name: places.history, icon: History, views: /^\/history/ },
  { to: "/plugins", name: places.plugins, icon: Blocks, views: /^\/(plugins|device)/ },
  { to: "/settings", name: places.settings, icon: Settings, views: /^\/settings/ },
];

export function Shell(): ReactNode {
  const [isFinding, setFinding] = useState(false);
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useLiveUpdates();
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setFinding(true);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => {
    // A keyboard or a screen reader goes on from the new view.
    if (shown.current !== pathname && !main.current?.contains(document.activeElement)) {
      main.current?.focus({ preventScroll: true });
    }
    shown.current = pathname;
  }, [pathname]);

  return (
    <div className="shell">
      <button
        type="button"
        className="button skip"
        onClick={() => (main.current?.querySelector("h1") ?? main.current)?.focus()}
      >
        {t.skip}
      </button>
      <header className="sidebar">
        <WorkspaceMenu />
        <button type="button" className="find" aria-keyshortcuts="Control+K" onClick={() => setFinding(true)}>
          <SearchIcon />
          <span>{t.search}</span>
          <kbd aria-hidden>{navigator.platform.startsWith("Mac") ? "⌘ K" : "Ctrl K"}</kbd>
        </button>
        <nav aria-label={t.navigation}>
          {SECTIONS.map((section) => (
            <Link
              key={section.to}
              to={section.to}
              aria-current={section.views.test(pathname) ? "page" : undefined}
            >
              <section.icon />
              {section.name}
              {section.to === "/decks" && <DueCount />}
            </Link>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        <Removed />
        <Proposals />
        <Outlet key={pathname} />
      </main>
      <Progress />
      <ExcerptDrawer />
      {isFinding && <Finder sections={SECTIONS} onClose={() => setFinding(false)} />}
      <Confirmation />
      {isSignedOut.use() && <SignInAgain />}
      <Toast />
      <ScrollRestoration />
    </div>
  );
}

function Removed(): ReactNode {
  const home = (
    <a className="button" href={siteUrl()}>
      {t.ownWorkspace}
    </a>
  );
  return (
    hasCode(useQuery(read("/v1/me")).error, "not_found") && (
      <div className="banners">
        <Notice warning actions={home}>
          {t.removed}
        </Notice>
      </div>
    )
  );
}

function DueCount(): ReactNode {
  const decks = useQuery({ ...list("/v1/decks"), refetchInterval: 60_000 }).data ?? [];
  const count = toReview(decks);
  return (
    count > 0 && (
      <span className="due" title={t.toReview(count)}>
        {number(count)}
      </span>
    )
  );
}

function Progress(): ReactNode {
  const firstReads = useIsFetching({ predicate: (query) => query.state.data === undefined });
  const isOpening = useNavigation().state !== "idle";
  return (firstReads > 0 || isOpening) && <div className="progress" />;
}
