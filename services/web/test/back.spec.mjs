// With the browser's back/forward cache, which Playwright otherwise turns off.

import { launchOptions } from "./browser.mjs";
import { button, expect, test } from "./fixtures.mjs";
import { ownPlugin, quotes } from "./site.mjs";

test.use({ launchOptions: { ...launchOptions, ignoreDefaultArgs: ["--disable-back-forward-cache"] } });

test("Back after signing out shows nothing of the library", async ({ page, user }) => {
  await (await ownPlugin(user)).replace("diary", quotes("A secret"));
  await page.goto(`${user.url}/?q=secret`);
  await page.getByRole("article").waitFor();
  await page.locator(".menu-face").click();
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
  await page.evaluate(() => history.back());
  const shown = () => page.evaluate(() => location.search + document.body.textContent).catch(() => "");
  await expect.poll(shown).toMatch(/^\?q=secret.*Every passage/s);
  expect(await shown()).not.toContain("A secret");
});
