import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/literata/wght.css";
import "@fontsource-variable/literata/wght-italic.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/layout.css";
import "./ui/text.css";
import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { cache } from "./api/queries";
import { place } from "./api/site";
import { language } from "./language/words";
import { routes } from "./shell/routes";
import { enter } from "./shell/session";
import { applyTheme } from "./shell/theme";
import { Failure } from "./ui/Failure";

async function firstView(): Promise<ReactNode> {
  const arrival = await enter();
  if (arrival === "member") {
    return <RouterProvider router={createBrowserRouter(routes, { basename: place.basename() })} />;
  }
  const { Entrance } = await import("./entrance/Entrance");
  return <Entrance arrival={arrival} />;
}

document.documentElement.lang = language;
applyTheme();
// A page that the browser kept for Back may be of someone who has signed out since.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.body.replaceChildren();
  location.reload();
});
firstView()
  .catch((error: unknown) => (
    <main className="page">
      <Failure error={error} retry={() => location.reload()} />
    </main>
  ))
  .then((view) =>
    createRoot(document.getElementById("app") as HTMLElement).render(
      <QueryClientProvider client={cache}>{view}</QueryClientProvider>,
    ),
  );
