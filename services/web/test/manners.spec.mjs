// What holds on every page.

import { request } from "node:http";
import { button, dialog, expect, field, link, signIn, test } from "./fixtures.mjs";
import { listen, ownPlugin, PASSWORD, publish, quotes } from "./site.mjs";

const MARKUP = `<img src=x onerror=alert(1)><b>bold</b>`;

async function signInByForm(page, user) {
  await field(page, "Email").fill(user.email);
  await field(page, "Password").fill(PASSWORD);
  await button(page, "Sign in").click();
}

test("the session is a cookie that no script reads, and signing out ends it", async ({
  page,
  context,
  site,
}) => {
  const user = await site.signUp();
  await page.goto(`${site.url}/notes?show=open`);
  await signInByForm(page, user);
  await expect(page).toHaveURL(`${site.url}/w/${user.workspace}/notes?show=open`);
  const [cookie] = await context.cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Strict" });
  expect(
    await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage])),
  ).not.toContain("eyJ");

  await page.locator(".menu-face").click();
  await button(page, "Sign out").click();
  await expect(button(page, "Sign in")).toBeVisible();
  expect(await context.cookies()).toEqual([]);
  expect(
    (await fetch(`${site.url}/v1/me`, { headers: { Authorization: `Bearer ${cookie.value}` } })).status,
  ).toBe(401);
});

test("a page on another port of the same host cannot use the cookie", async ({ page, user }) => {
  const neighbour = await listen((_, response) => response.end());
  await page.goto(neighbour.url);
  const answered = page.waitForResponse(`${user.url}/v1/decks`);
  await page.evaluate(
    (url) =>
      fetch(url, {
        method: "POST",
        mode: "no-cors",
        credentials: "include",
        body: '{"name": "Planted"}',
      }).catch(() => {}),
    `${user.url}/v1/decks`,
  );
  expect((await answered).status()).toBe(403);
  expect((await user("GET", "/v1/decks")).items).toEqual([]);
  neighbour.stop();
});

test("markup stays text wherever it comes from", async ({ page, user, site }) => {
  const reader = await ownPlugin(user, { name: MARKUP });
  await reader.replace(
    MARKUP,
    [{ externalId: "1", quote: MARKUP, note: MARKUP, location: MARKUP, color: "url(https://example.com/x)" }],
    { author: MARKUP },
  );
  const [{ ref }] = (await user("GET", "/v1/excerpts")).items;
  await user("PATCH", `/v1/excerpts/${ref}`, { tags: [MARKUP] });
  const outside = "[script](javascript:alert(1)) ![pixel](https://example.com/pixel.png)";
  const note = await user("POST", "/v1/notes", {
    title: MARKUP,
    markdown: `${MARKUP} ${outside}`,
    cites: [ref],
  });
  const deck = await user("POST", "/v1/decks", { name: MARKUP });
  const element = (type, url) => ({ type, url, onclick: "alert(1)", children: [{ text: MARKUP }] });
  const prompt = [
    element("script"),
    element("link", "javascript:alert(1)"),
    element("image", "https://example.com/pixel.png"),
  ];
  const card = await user("POST", "/v1/cards", {
    deckId: deck.id,
    type: "qa",
    prompt,
    data: { answer: MARKUP },
  });
  const readme = `\`${MARKUP}\`\n\n<script>alert(1)</script><img src="https://example.com/raw.png"><p style="position:fixed">p</p>\n\n${outside}`;
  await publish(site.administrator, { id: `markup.${user.id}`, name: MARKUP }, { "README.md": readme });

  const views = [
    `?q=bold`,
    `?excerpt=${ref}`,
    "notes",
    `notes/${note.ref}`,
    `decks/${deck.id}`,
    `cards/${card.id}`,
    `cards/${card.id}/edit`,
    "review",
    "history",
    "plugins/installed",
    `plugins/catalog/markup.${user.id}`,
  ];
  for (const view of views) {
    await page.goto(`${user.url}/${view}`);
    await expect(page.getByText(MARKUP).filter({ visible: true }).first()).toBeVisible();
    await expect(page.locator("body :is(img, b, script, [onclick], [href^=javascript])")).toHaveCount(0);
  }
});

test("the page takes no markup from a script, and calls no other origin", async ({ page, user, faults }) => {
  await page.goto(user.url);
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<i>"))).rejects.toThrow(
    /TrustedHTML/,
  );
  const other = await listen((_, response) => response.end());
  await expect(page.evaluate((url) => fetch(url, { mode: "no-cors" }), other.url)).rejects.toThrow();
  other.stop();
  await expect.poll(() => faults.join()).toContain("connect-src 'self'");
  faults.length = 0;
});

test("the first page takes at most 200 kB of script, which is cached for good", async ({ page, user }) => {
  const scripts = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.headers()));
  await page.goto(user.url);
  await link(page, "Browse plugins").waitFor();
  expect(scripts.length).toBeGreaterThan(0);
  for (const headers of scripts)
    expect(headers).toMatchObject({
      "content-encoding": "gzip",
      "cache-control": expect.stringContaining("immutable"),
    });
  expect(scripts.reduce((sum, headers) => sum + Number(headers["content-length"]), 0)).toBeLessThan(200_000);
});

test("typed text outlives a lost answer, an ended session and a slip of the hand", async ({ page, user }) => {
  await page.goto(`${user.url}/notes/new`);
  await field(page, "Text").fill("Only one of me.");
  await link(page, "Library").click();
  await button(dialog(page), "Cancel").click();

  await page.route("**/v1/notes", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Check your connection");

  await field(page, "Text").fill("Only one of me, edited.");
  await user("DELETE", "/v1/sessions/current");
  await button(page, "Save").click();
  await signInByForm(dialog(page), user);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await button(page, "Save").click();
  await link(page.getByRole("main"), "Notes").click();
  await expect(page.getByRole("main").getByRole("status")).toHaveText("1 note");
  await expect(link(page, "Only one of me, edited.")).toBeVisible();
});

test("an edit that would overwrite someone else's is refused once", async ({ page, user }) => {
  const { ref } = await user("POST", "/v1/notes", { title: "First" });
  await page.goto(`${user.url}/notes/${ref}/edit`);
  await field(page, "Title").fill("Mine");
  await user("PATCH", `/v1/notes/${ref}`, { title: "Theirs" });
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Someone changed this");
  expect((await user("GET", `/v1/notes/${ref}`)).title).toBe("Theirs");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Mine" })).toBeVisible();
});

test("the language and the theme are remembered, and errors follow the language", async ({ page, user }) => {
  await page.goto(`${user.url}/settings`);
  await field(page, "Theme").selectOption("dark");
  await field(page, "Language").selectOption("zh-CN");
  await field(page, "当前密码").fill(PASSWORD);
  await field(page, "新密码").fill("short");
  await button(page, "修改密码").click();
  await expect(field(page, "新密码")).toHaveAccessibleDescription("至少 8 个字符");
  await expect(field(page, "新密码")).toBeFocused();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("live updates go on after the connection was cut", async ({ page, user }) => {
  const reader = await ownPlugin(user);
  await page.route("**/v1/changes/stream*", (route) => route.abort(), { times: 1 });
  await page.goto(user.url);
  await link(page, "Connect a plugin").waitFor();
  await reader.replace("book", quotes("Written while the stream was down."));
  await expect(page.getByRole("article")).toContainText("while the stream was down");
});

test("the app works under a proxy's path", async ({ page, site }) => {
  const proxy = await listen((incoming, outgoing) => {
    if (!incoming.url.startsWith("/read/")) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const onward = request(site.url + incoming.url.slice("/read".length), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
    outgoing.on("close", () => onward.on("error", () => {}).destroy());
  });
  const user = await site.signUp();
  await signIn(page.context(), user);
  await page.goto(`${proxy.url}/read/notes/new`);
  await field(page, "Title").fill("Behind a proxy");
  await button(page, "Save").click();
  await expect(page).toHaveURL(new RegExp(`/read/w/${user.workspace}/notes/.{36}$`));
  await page.reload();
  await link(page, "Flashcards").click();
  await expect(page.getByRole("main")).toContainText("Remember what you read");
  proxy.stop();
});

test("the API reference still loads", async ({ page, site }) => {
  await page.goto(`${site.url}/docs`);
  await expect(page.getByText("Keep this session in a cookie")).toBeVisible();
});

test("a note that was deleted under its editor is saved anew, and takes no typing meanwhile", async ({
  page,
  user,
}) => {
  const { ref } = await user("POST", "/v1/notes", { title: "First" });
  await page.goto(`${user.url}/notes/${ref}/edit`);
  await field(page, "Text").fill("**学而时习之。**不亦说乎[^1]\n\n[^1]: 论语");
  await user("DELETE", `/v1/notes/${ref}`);
  const held = new Promise((resolve) => page.route(`**/v1/notes/${ref}`, resolve, { times: 1 }));
  await page.keyboard.press("Control+Enter");
  const request = await held;
  await page.keyboard.type("late");
  await expect(field(page, "Text")).not.toHaveValue(/late/);
  await request.continue();
  await link(page, "Edit").waitFor();
  await expect(page.locator(".prose strong")).toHaveText("学而时习之。");
  await expect(page.locator(".prose")).toContainText("论语");
  expect((await user("GET", "/v1/notes")).items).toMatchObject([{ title: "First" }]);
});

test("a dialog asks before Escape drops what was typed into it", async ({ page, user }) => {
  await page.goto(`${user.url}/settings/ai`);
  await button(page, "Choose").first().click();
  await page.keyboard.type("https://");
  await page.keyboard.press("Escape");
  await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();
  await expect(field(page, "Base URL")).toHaveValue("https://");
  await page.keyboard.press("Escape");
  await button(page, "Discard changes").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
