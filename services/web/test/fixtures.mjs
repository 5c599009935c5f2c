import { test as base, expect } from "@playwright/test";
import { signIn } from "./browser.mjs";
import { startModel } from "./model.mjs";
import { startSite } from "./site.mjs";

export { expect, signIn };

export const test = base.extend({
  model: [
    async ({ browserName: _ }, use) => {
      const model = await startModel();
      await use(model);
      model.stop();
    },
    { scope: "worker" },
  ],

  /** Tests share it, each as a new tenant. */
  site: [
    async ({ model }, use) => {
      const site = await startSite("--signup", "open", "--outbound-allow", model.address);
      await use({ ...site, administrator: await site.signUp({ invitation: site.invitation }) });
      await site.stop();
    },
    { scope: "worker" },
  ],

  /** A site that nobody has an account on yet. */
  newSite: async ({ model }, use) => {
    const site = await startSite("--outbound-allow", model.address);
    await use(site);
    await site.stop();
  },

  /** Signed in, in the browser too. */
  user: async ({ site, context }, use) => {
    const user = await site.signUp();
    await signIn(context, user);
    await use(user);
  },

  /** In every test, the app must throw nothing, keep to its content security policy, and call no other host. */
  faults: [
    async ({ context }, use) => {
      const faults = [];
      context.on("weberror", (error) => faults.push(error.error().message));
      context.on("dialog", (dialog) =>
        dialog.type() === "beforeunload" ? dialog.accept() : faults.push(dialog.message()),
      );
      context.on(
        "console",
        (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()),
      );
      await context.route(
        (url) => url.hostname !== "127.0.0.1",
        (route) => faults.push(route.request().url()) && route.abort(),
      );
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const link = (within, name) => within.getByRole("link", { name, exact: typeof name === "string" });
export const field = (within, name) => within.getByLabel(name, { exact: true });
export const dialog = (page) => page.getByRole("dialog").last();
