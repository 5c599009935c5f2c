import type { ComponentType } from "react";
import type { RouteObject } from "react-router";
import { Library } from "../library/Library";
import { Crash, NoPage } from "./Crash";
import { Shell } from "./Shell";

/** A view whose script loads when it is first opened. */
function view<Name extends string>(
  path: string,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
): RouteObject {
  return { path, lazy: async () => ({ Component: (await load())[name] }) };
}

const views: RouteObject[] = [
  { index: true, Component: Library },
  view("import", () => import("../exchange/Exchange"), "Exchange"),
  view("chat", () => import("../chat/Conversations"), "Conversations"),
  view("chat/:id", () => import("../chat/ConversationPage"), "ConversationPage"),
  view("history", () => import("../history/History"), "History"),
  view("history/:id", () => import("../history/SyncPage"), "SyncPage"),
  view("notes", () => import("../notes/Notes"), "Notes"),
  view("notes/new", () => import("../notes/NoteEditor"), "NewNote"),
  view("notes/:id", () => import("../notes/NotePage"), "NotePage"),
  view("notes/:id/edit", () => import("../notes/NoteEditor"), "EditNote"),
  view("decks", () => import("../decks/Decks"), "Decks"),
  view("decks/:id", () => import("../decks/DeckPage"), "DeckPage"),
  view("suspended", () => import("../decks/Suspended"), "Suspended"),
  view("cards/new", () => import("../editor/EditorPages"), "NewCard"),
  view("cards/:id", () => import("../cards/CardPage"), "CardPage"),
  view("cards/:id/edit", () => import("../editor/EditorPages"), "EditCard"),
  view("card-sessions/:id", () => import("../sessions/SessionPage"), "SessionPage"),
  view("review", () => import("../review/Review"), "Review"),
  view("plugins", () => import("../plugins/Catalog"), "Catalog"),
  view("plugins/catalog/:id", () => import("../plugins/CatalogPage"), "CatalogPage"),
  view("plugins/installed", () => import("../plugins/Installed"), "Installed"),
  view("plugins/installed/:id", () => import("../plugins/InstallationPage"), "InstallationPage"),
  view("plugins/new", () => import("../plugins/OwnPlugin"), "OwnPlugin"),
  view("plugins/readwise", () => import("../plugins/Readwise"), "Readwise"),
  view("device", () => import("../plugins/Device"), "Device"),
  view("plugins/publishing", () => import("../publishing/Publishing"), "Publishing"),
  view("plugins/review", () => import("../publishing/Publishing"), "ReviewQueue"),
  view("plugins/packages/:id/:version", () => import("../publishing/SubmissionPage"), "SubmissionPage"),
  view("settings", () => import("../settings/Account"), "Account"),
  view("settings/workspace", () => import("../settings/Workspace"), "Workspace"),
  view("settings/members", () => import("../settings/Members"), "Members"),
  view("settings/ai", () => import("../settings/Models"), "Models"),
  view("settings/tools", () => import("../tools/Tools"), "Tools"),
  view("playground", () => import("../playground/Playground"), "Playground"),
  view("settings/audit", () => import("../settings/AuditLog"), "AuditLog"),
  { path: "*", Component: NoPage },
];

export const routes: RouteObject[] = [
  {
    Component: Shell,
    ErrorBoundary: Crash,
    HydrateFallback: () => null,
    children: [{ ErrorBoundary: Crash, children: views }],
  },
];
