import { readFileSync } from "node:fs";
import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { ownPlugin, quotes } from "./site.mjs";

const code = (page) => page.getByRole("textbox", { name: "The tool’s code" });
const card = (page) => page.frameLocator("iframe.sandbox").locator("body");
const startFrom = (page, template) => field(page, "Start from…").selectOption(template);

test("a tool is run from its form, kept as a preset, and replayed from the history", async ({
  page,
  user,
}) => {
  await page.goto(`${user.url}/settings/tools`);
  await link(page, "Write a tool").click();
  await expect(field(page, "pages")).toHaveValue("320");
  await field(page, "pages").fill("70");
  await button(page, "Run").click();
  await expect(card(page)).toHaveText("70 pages take about 2 hours.");
  await expect(page.getByText("log: Pages an hour: 35")).toBeVisible();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download result.json").click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual({ hours: 2 });

  await button(page, "Save as a preset").click();
  await field(page, "Name").fill("A pamphlet");
  await button(dialog(page), "Save").click();
  await expect(dialog(page)).toBeHidden();
  await page.reload();
  await button(page, "A pamphlet").click();
  await expect(field(page, "pages")).toHaveValue("70");

  await startFrom(page, "network");
  await page.getByText("Timeout and mock answers").click();
  await field(page, "Answer requests with test data").check();
  await expect(field(page, "title")).toHaveValue("Walden");
  await button(page, "Run").click();
  await expect(card(page)).toHaveText("Test Test data.");
  await expect(button(page, "Replay")).toHaveCount(2);
  await field(page, "Search the history").fill("pagesAnHour");
  await expect(button(page, "Replay")).toHaveCount(1);
  await button(page, "Replay").click();
  await expect(card(page)).toHaveText("70 pages take about 2 hours.");
  await expect(code(page)).toContainText("reading_time");
});

test("the editor completes from the schema, and names the line that does not compile", async ({
  page,
  user,
}) => {
  await page.goto(`${user.url}/playground`);
  await expect(field(page, "pages")).toBeVisible();
  await code(page).press("Control+End");
  await code(page).pressSequentially("params.pa");
  await expect(page.getByRole("option", { name: /pace.*slow \| usual \| fast/ })).toBeVisible();
  await code(page).pressSequentially(" x y");
  await expect(page.getByText(/Does not compile at line 24/)).toBeVisible();
  await expect(page.locator(".cm-lintRange-error").first()).toBeVisible();
});

test("an installed tool draws its chart in a conversation, and can be opened and removed", async ({
  page,
  user,
  model,
}) => {
  await (await ownPlugin(user)).replace("Walden", quotes("Simplify, simplify."));
  await user("PUT", "/v1/ai/models/chat", { baseUrl: model.url, model: "scripted" });
  await page.goto(`${user.url}/playground`);
  await startFrom(page, "chart");
  await expect(field(page, "count")).toBeVisible();
  await button(page, "Install").click();
  await field(dialog(page), "Read your whole library").check();
  await button(dialog(page), "Install").click();
  await expect(page.getByText("latest_sources is installed.")).toBeVisible();

  await link(page, "Ask").click();
  await field(page, "Message").fill("Call custom__latest_sources {}");
  await field(page, "Message").press("Enter");
  await button(page, "Allow").click();
  await expect(card(page).locator("svg")).toContainText("Walden");
  await expect(card(page).locator(".recharts-bar-rectangle path")).toHaveCount(1);

  await page.goto(`${user.url}/settings/tools`);
  await link(page, "Open latest_sources in the playground").click();
  await expect(code(page)).toContainText("latest_sources");
  await button(page, "Remove").click();
  await button(dialog(page), "Remove").click();
  await expect(link(page, "Write a tool")).toBeVisible();
  await expect(page.getByText("Your own tools")).toBeHidden();
});

test("an uploaded tool has its fields in order, and a card that throws says why", async ({ page, user }) => {
  await page.goto(`${user.url}/playground`);
  const source = `import { z } from "zod";
    export default { name: "odd", description: "Odd.", execute: (params) => params, ui: { Result() { throw new Error("No ink."); } },
      args: z.object({ word: z.string().nullable(), kind: z.union([z.literal("a"), z.literal(2)]) }).refine(async () => true) };`;
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "odd.tsx", mimeType: "text/plain", buffer: Buffer.from(source) });
  await field(page, "word").fill("hello");
  await field(page, "kind").selectOption("2");
  await button(page, "Run").click();
  await expect(page.getByText('{ "word": "hello", "kind": 2 }')).toBeVisible();
  await expect(page.getByText("Its card failed. Error: No ink.")).toBeVisible();
  await expect(page.locator(".playground .field:visible label")).toHaveText(["word", "kind"]);
});
