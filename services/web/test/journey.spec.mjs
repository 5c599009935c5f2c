import { execSync } from "node:child_process";
import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { caller, PASSWORD, packageOf, quotes } from "./site.mjs";

test("a reader goes from the first run to an undo", async ({ page, newSite: site }) => {
  const main = page.getByRole("main");
  const go = (name) => link(page.getByRole("navigation", { name: "Main" }), new RegExp(`^${name}`)).click();

  await test.step("the first account", async () => {
    await page.goto(site.url);
    await field(page, "The link").fill(site.link);
    await button(page, "Continue").click();
    await field(page, "Email").fill("reader@example.com");
    await field(page, "Password").fill(PASSWORD);
    await button(page, "Create account").click();
    await link(page, "Browse plugins").click();
  });

  await test.step("a plugin is published, reviewed and installed with less than it asks for", async () => {
    await link(main, "Publish").last().click();
    const zip = packageOf({
      id: "shelf",
      name: "Shelf",
      permissions: ["materials:read", "flashcards:write"],
    });
    await field(page, "Package").setInputFiles({
      name: "shelf.zip",
      mimeType: "application/zip",
      buffer: Buffer.from(zip),
    });
    await button(page, "Send for review").click();
    await expect(main).toContainText("In review");
    await go("Plugins");
    await link(page, "Review queue").click();
    await link(page, "Shelf 1.0.0").click();
    await button(page, "Approve").click();
    await link(page, "In the catalog").click();
    await button(page, "Install").click();
    await dialog(page).getByLabel("Read your whole library").uncheck();
    await button(dialog(page), "Install").click();
    await expect(main).toContainText(`excerpta-plugin run shelf --url ${site.url}`);
  });

  const plugin = await test.step("it gets a token", async () => {
    await button(page, "New token").click();
    await field(page, "Name").fill("laptop");
    await button(page, "Create").click();
    const token = await dialog(page).locator("pre").first().textContent();
    await button(page, "Done").click();
    await expect(page.locator("body")).not.toContainText(token);
    return caller(site.url, token);
  });
  expect((await plugin("GET", "/v1/me")).permissions).toEqual(["flashcards:write"]);
  const items = quotes(
    "Our life is frittered away by detail.",
    "學而不思則罔。",
    "Time is but the stream I go a-fishing in.",
  );

  await test.step("its sync appears by itself", async () => {
    await go("Library");
    await expect(main).toContainText("Waiting for the first sync");
    await plugin("PUT", "/v1/provider", { label: "Shelf" });
    await plugin("PUT", "/v1/sources/book", { title: "Commonplaces", items });
    await expect(page.getByRole("article")).toHaveCount(3);
    await expect(page.getByRole("complementary").getByRole("listitem")).toHaveText("CommonplacesShelf3");
  });

  await test.step("a search marks its match, and has a URL", async () => {
    await field(page, "Search your excerpts").pressSequentially("不思则");
    await expect(page.locator("mark")).toHaveText("不思則");
    await page.reload();
    await expect(page.getByRole("article")).toHaveCount(1);
  });

  await test.step("Ctrl+K finds an excerpt, which becomes a card", async () => {
    await page.keyboard.press("Control+K");
    await page.keyboard.type("fritter\n");
    await button(dialog(page), /flashcard/i).click();
    await expect(link(dialog(page), /____/)).toBeVisible();
    await page.keyboard.press("Escape");
  });

  await test.step("the card is reviewed by keyboard", async () => {
    await go("Flashcards");
    await link(page, "Review 1").click();
    await expect(field(page, "Blank 1")).toBeFocused();
    await page.keyboard.type("wasted\n");
    await expect(main).toContainText("Not quite");
    await expect(button(page, /^Again/)).toContainText("10 min");
    await expect(button(page, /^Good/)).toContainText("2 days");
    await page.keyboard.press("3");
    await link(page, "Back to the decks").click();
    await expect(
      page.getByRole("img", { name: "1 done in the past 30 days, and 1 due in the next 30" }),
    ).toBeVisible();
  });

  await test.step("a mass removal is pointed out, and undone", async () => {
    await go("Library");
    await plugin("PUT", "/v1/sources/book", { title: "Commonplaces", items: items.slice(2) });
    await expect(main).toContainText("Shelf took 2 of 3 excerpts out of “Commonplaces”");
    await link(page, "See what changed").click();
    await expect(link(page, "Removed")).toHaveCount(2);
    await button(page, "Undo").click();
    await button(page, "Undo the sync").click();
    await expect(main).toContainText("Undone");
    await go("Library");
    await expect(page.getByRole("article")).toHaveCount(3);
    await expect(main).not.toContainText("Shelf took");
  });
});

test("the snippet for one's own plugin syncs when it is pasted into a shell", async ({ page, user }) => {
  const name = "It's $(echo mine) `echo too`";
  await page.goto(`${user.url}/plugins/new`);
  await field(page, "Name").fill(name);
  await field(page, "Id").fill("mine");
  await button(page, "Add").click();
  await button(page, "New token").click();
  await page.keyboard.type("laptop\n");
  const snippet = await dialog(page).locator("pre").last().textContent();
  execSync(snippet, { env: { PATH: process.env.PATH }, stdio: "pipe" });
  expect((await user("GET", "/v1/excerpts")).items).toMatchObject([
    { label: name, quote: "Simplify, simplify." },
  ]);
});
