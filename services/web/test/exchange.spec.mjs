import { readFile } from "node:fs/promises";
import { button, expect, link, test } from "./fixtures.mjs";

const choose = (page, name, text) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return [download.suggestedFilename(), await readFile(await download.path(), "utf8")];
}

test("a file is previewed, imported and exported again, in the workspace that is open", async ({
  page,
  user,
}) => {
  const { id } = await user("POST", "/v1/workspaces", { name: "Club" });
  await page.goto(`${user.url}/w/${id}/`);
  await link(page, "Import a file").click();
  await choose(page, "paper.pdf", "%PDF-1.7");
  await expect(page.getByRole("alert")).toContainText("It looks like a PDF");

  await choose(page, "books.csv", "Highlight;Title;Date\n学而时习之;论语;01/02/2024\n;论语;");
  await expect(page.getByRole("status").filter({ hasText: "1 new excerpt · 1 source" })).toBeVisible();
  await page.getByText("1 left out").click();
  await expect(page.getByText("Line 3: It has no text.")).toBeVisible();
  await button(page, "1 February").click();
  await expect(button(page, "1 February")).toHaveCount(0);
  await button(page, "Import").click();
  await link(page, "See or undo it").waitFor();

  const [name, rows] = await downloaded(page, button(page, "Download").nth(1));
  expect([name.split(".")[1], rows.includes("2024-02-01T00:00:00Z")]).toEqual(["csv", true]);
  await link(page, "Open the library").click();
  await expect(page.getByText("学而时习之")).toBeVisible();
  expect((await user("GET", "/v1/excerpts")).items).toEqual([]);
});

test("a deck is downloaded for Anki under its name", async ({ page, user }) => {
  const deck = await user("POST", "/v1/decks", { name: "论语/一" });
  await page.goto(`${user.url}/decks/${deck.id}`);
  await button(page, "More actions").click();
  const [name, content] = await downloaded(page, button(page, "Export to Anki"));
  expect([name, content.slice(0, 2)]).toEqual(["论语 一.apkg", "PK"]);
});

test("a reading app syncs with the URL and token from the plugin center", async ({ page, user }) => {
  await page.goto(`${user.url}/plugins`);
  await link(page, "Readwise API").click();
  await button(page, "Install").click();
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("Readest");
  await page.getByLabel("Name").press("Enter");
  const shown = page.getByRole("dialog").locator("pre");
  await expect(shown).toHaveCount(3);
  const [token, url] = await shown.allTextContents();

  const headers = { Authorization: `Token ${token}`, "Content-Type": "application/json" };
  const body = JSON.stringify({ highlights: [{ text: "学而时习之", title: "论语" }] });
  expect((await fetch(`${url}/highlights/`, { method: "POST", headers, body })).status).toBe(200);
  await button(page, "Done").click();
  await page.goto(user.url);
  await expect(page.getByText("学而时习之")).toBeVisible();
  expect((await user("GET", "/v1/installations/readwise")).permissions).toEqual([]);
});
