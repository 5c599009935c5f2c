import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { ownPlugin, quotes } from "./site.mjs";

test("a long source scrolls to its end, and draws only what is on the screen", async ({ page, user }) => {
  const reader = await ownPlugin(user);
  const items = Array.from({ length: 20_000 }, (_, index) => ({
    externalId: `${index}`,
    quote: `Passage ${index}.`,
  }));
  await reader.replace("long", items);
  await page.goto(`${user.url}/?plugin=reader&source=long`);
  await expect(page.getByText("Passage 0.")).toBeVisible();
  await expect(async () => {
    await page.keyboard.press("End");
    await expect(page.getByText("Passage 19999.")).toBeInViewport({ timeout: 1000 });
  }).toPass();
  expect(await page.getByRole("article").count()).toBeLessThan(25);

  await reader("PATCH", "/v1/sources/long", { upsert: [{ externalId: "19999", quote: "Edited in place." }] });
  await expect(page.getByText("Edited in place.")).toBeInViewport();
  await link(page, "Actions and details").last().click();
  await expect(dialog(page)).toContainText("Edited in place.");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByText("Edited in place.")).toBeInViewport();
});

test("excerpts are tagged, hidden and filtered, under any source key", async ({ page, user }) => {
  const key = "https://example.com/a%20b?c=d&e#f/../论";
  const reader = await ownPlugin(user, { openUrl: "https://example.com/open/{externalId}" });
  await reader.replace(key, quotes("Kept", "Dull", "Gone"), { title: "" });
  await reader.replace(key, quotes("Kept", "Dull"), { title: "" });
  await reader.replace("other", quotes("Elsewhere"));
  const shown = page.getByRole("main").getByRole("blockquote");
  await page.goto(user.url);
  await field(page, "Find a source").fill("example");
  await expect(page.getByRole("complementary").getByRole("listitem")).toHaveCount(1);
  await page.getByRole("complementary").getByText(key).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(key);
  await expect(shown).toHaveText(["Kept", "Dull"]);
  await expect(link(page, "Open at the origin").first()).toHaveAttribute(
    "href",
    "https://example.com/open/Kept",
  );

  await link(page, "Actions and details").first().click();
  await field(page, "Add a tag").pressSequentially("good，fine\n好\n");
  await expect.poll(async () => (await user("GET", "/v1/library/tags")).items.length).toBe(3);
  await button(dialog(page), "Close").click();
  await link(page, "Actions and details").last().click();
  await button(page, "Hide").click();
  await expect(button(page, "Show again")).toBeVisible();
  await page.goBack();
  await expect(shown).toHaveText(["Kept"]);
  await field(page, "State").selectOption("hidden");
  await expect(shown).toHaveText(["Dull"]);
  await field(page, "State").selectOption("removed");
  await expect(shown).toHaveText(["Gone"]);

  await link(page, "All excerpts").click();
  await expect(shown).toHaveCount(2);
  await field(page, "Tag").selectOption("好");
  await expect(shown).toHaveText(["Kept"]);
});

test("a match is shown even at the end of a long quote, and after emoji", async ({ page, user }) => {
  await (await ownPlugin(user)).replace("book", quotes(`${"🎉 word ".repeat(2000)}needle and so on`));
  await page.goto(`${user.url}/?q=needle`);
  await expect(page.locator("mark")).toHaveText("needle");
  await expect(page.locator("mark")).toBeInViewport();
});

test("pinyin is not searched for until it has become hanzi", async ({ page, user, context }) => {
  await (await ownPlugin(user)).replace("book", quotes("学而时习之", "xue"));
  await page.goto(user.url);
  const searched = [];
  page.on("request", (request) => searched.push(new URL(request.url()).searchParams.get("q")));
  await field(page, "Search your excerpts").click();
  const inputMethod = await context.newCDPSession(page);
  await inputMethod.send("Input.imeSetComposition", { text: "xue", selectionStart: 3, selectionEnd: 3 });
  await page.waitForTimeout(400);
  await inputMethod.send("Input.insertText", { text: "学" });
  await expect(page.locator("mark")).toHaveText("学");
  expect(searched.filter(Boolean)).toEqual(["学"]);
});

test("a source is erased only after a question, and can be allowed again", async ({ page, user }) => {
  const reader = await ownPlugin(user);
  await reader.replace("diary", quotes("One", "Two"));
  await page.goto(`${user.url}/?plugin=reader&source=diary`);
  for (const answer of ["Cancel", "Erase"]) {
    expect((await user("GET", "/v1/excerpts")).total).toBe(2);
    await button(page, "More actions").click();
    await button(page, "Erase this source…").click();
    await expect(dialog(page)).toContainText("2 excerpts in 1 source");
    await button(dialog(page), answer).click();
  }
  await expect(page.getByRole("article")).toHaveCount(0);
  await page.goto(`${user.url}/settings/workspace`);
  await button(page, "Allow again").click();
  await expect(page.getByText("No source was erased.")).toBeVisible();
  expect((await reader.replace("diary", quotes("One"))).inserted).toBe(1);
});

test("a question cites an excerpt, is answered, and is listed among what cites it", async ({
  page,
  user,
}) => {
  await (await ownPlugin(user)).replace("book", quotes("Simplify, simplify.", "Another line."));
  await page.goto(`${user.url}/notes`);
  await link(page, "New question").click();
  await field(page, "Title").fill("Why twice?");
  await field(page, "Text").fill("It *could* be said once.");
  await button(page, "Cite an excerpt").click();
  await page.keyboard.type("simplif");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.getByRole("option").click();
  await button(page, "Save").click();
  await button(page, "Mark answered").click();
  await expect(button(page, "Reopen")).toBeVisible();
  await expect(page.getByRole("emphasis")).toHaveText("could");
  await link(page.getByRole("article"), "Actions and details").click();
  await expect(link(dialog(page), "Why twice?")).toBeVisible();

  await page.goto(`${user.url}/notes?show=answered&q=said`);
  await expect(page.locator("mark")).toHaveText("said");
});

test("Back returns to the same row of a list", async ({ page, user }) => {
  const reader = await ownPlugin(user);
  await reader.replace(
    "book",
    quotes(...Array.from({ length: 300 }, (_, index) => `${index} ${"word ".repeat(90)}`)),
  );
  await page.goto(`${user.url}/?plugin=reader&source=book`);
  const row = page.getByText(/^30 word/);
  await expect(async () => {
    await page.evaluate(() => scrollBy(0, 400));
    await expect(row).toBeInViewport({ timeout: 50 });
  }).toPass({ intervals: [50] });
  await link(page, "Notes").click();
  await link(page, "New note").waitFor();
  await page.goBack();
  await expect(row).toBeInViewport();
});

test("each mass removal is pointed out, and an uninstalled plugin's data can be erased", async ({
  page,
  user,
}) => {
  const reader = await ownPlugin(user);
  for (const key of ["one", "two"]) {
    await reader.replace(key, quotes(key), { title: `\n   On ${key}` });
    await reader.replace(key, []);
  }
  await user("DELETE", "/v1/installations/reader");
  await page.goto(`${user.url}/?state=removed&q=one`);
  await expect(page.locator("mark")).toHaveText(["one", "one"]);
  await field(page, "Plugin").selectOption("Reader");
  for (const key of ["two", "one"]) {
    await expect(page.getByText("Reader took")).toContainText(key);
    await button(page, "Dismiss").click();
  }
  await link(page.getByRole("article"), /On one/).click();
  await button(page, "More actions").click();
  await button(page, "Erase all from this plugin…").click();
  await button(dialog(page), "Erase").click();
  await expect(link(page, "Browse plugins")).toBeVisible();
});

test("a note of very many lines opens", async ({ page, user }) => {
  const { ref } = await user("POST", "/v1/notes", {
    title: "Long",
    markdown: `| a |\n|--:|\n| b |\n\n${"a\n".repeat(74_000)}`,
  });
  await page.goto(`${user.url}/notes/${ref}`);
  await expect(page.locator(".prose br")).toHaveCount(73_999, { timeout: 60_000 });
});
