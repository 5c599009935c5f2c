import { connect } from "../../sdk/dist/index.js";
import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { listen, ownPlugin, quotes } from "./site.mjs";

async function say(page, text) {
  await field(page, "Message").fill(text);
  await field(page, "Message").press("Enter");
  await expect(field(page, "Message")).toHaveValue("");
}

async function begin(page, user, model) {
  await user("PUT", "/v1/ai/models/chat", { baseUrl: model.url, model: "scripted" });
  await page.goto(`${user.url}/chat`);
}

const chatText = (page) => page.getByRole("list", { name: "Chat" }).innerText();

test("an answer cites an excerpt, its search card finds related ones, and a reload shows the same", async ({
  page,
  user,
  model,
}) => {
  await (await ownPlugin(user)).replace("Walden", [
    { ...quotes("Simplify, simplify.")[0], location: "p. 91" },
  ]);
  await page.goto(`${user.url}/chat`);
  await expect(link(page, "Choose a model")).toBeVisible();
  await begin(page, user, model);
  await say(page, "Who says simplify?");
  await expect(page.getByText("Walden · p. 91")).toBeVisible();
  await link(page, "1").click();
  await expect(dialog(page)).toContainText("Simplify, simplify.");
  await page.keyboard.press("Escape");

  await button(page, "Find related").click();
  await expect(page.getByText("Noted.")).toBeVisible();
  await expect(button(page, "Send")).toBeVisible();
  const live = await chatText(page);
  expect(live).toContain("Find excerpts related to this one from Walden");
  await page.reload();
  await expect.poll(() => chatText(page)).toBe(live);
  await button(page, "Trajectory").click();
  await expect(page.getByText("Step 2")).toBeVisible();
});

test("a message waits during a turn, which can be stopped, and a tool that writes asks first", async ({
  page,
  user,
  model,
}) => {
  await begin(page, user, model);
  await say(page, "Wait");
  await expect(page.getByText("So far")).toBeVisible();
  await say(page, 'Call create_deck {"name":"<b>Deck</b>"}');
  await expect(page.getByText("Waits for the next turn")).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByText("You stopped this answer.")).toBeVisible();
  await button(page, "Always allow").waitFor();
  expect((await user("GET", "/v1/decks")).items).toEqual([]);
  await button(page, "Always allow").click();
  await expect(page.getByText("That is done.")).toBeVisible();

  await page.goto(`${user.url}/settings/tools`);
  await expect(field(page, "Confirmation of Create a deck")).toHaveValue("always");
  await page.getByRole("switch", { name: "Use Create a deck" }).click();
  await expect(field(page, "Confirmation of Create a deck")).toHaveCount(0);
});

test("a result is drawn though its call is on an earlier page", async ({ page, user, model }) => {
  await (await ownPlugin(user)).replace("Walden", quotes("Simplify."));
  await begin(page, user, model);
  await say(page, "Who says simplify?");
  await link(page, "1").waitFor();
  await page.route(/\/events/, (route) =>
    route.continue({
      url: route
        .request()
        .url()
        .replace(/events\??/, "events?limit=4&"),
    }),
  );
  await button(page, "Send").waitFor();
  await page.reload();
  await expect(button(page, "Find related")).toBeVisible();
  await expect(page.locator(".said")).toHaveCount(0);
  await button(page, "Show earlier messages").click();
  await expect(page.locator(".said")).toHaveCount(1);
  await expect(page.locator(".call")).toHaveCount(1);
});

test("a plugin's renderer draws in a frame that reaches nothing, and gives way to the generic card", async ({
  page,
  user,
  model,
  faults,
}) => {
  const reached = [];
  const other = await listen((request, response) => response.end(reached.push(request.url).toString()));
  const source = `
    const { createElement, useEffect, useState } = require("react");
    const attempts = [
      () => document.cookie, () => parent.document.title, () => localStorage.length, () => new RTCPeerConnection(),
      () => fetch("${user.url}/v1/me"), () => fetch("${other.url}/fetch", { mode: "no-cors" }),
    ];
    exports.default = ({ data, dataVersion, parsedInput, isDark, renderDefault }) => {
      const [refused, setRefused] = useState();
      useEffect(() => {
        Promise.allSettled(attempts.map(async (it) => it())).then((all) => setRefused(all.filter((it) => it.reason).length));
      }, []);
      if (dataVersion === 3) throw new Error("broken");
      if (dataVersion === 4) location = "${other.url}/navigation";
      if (dataVersion !== 1) return renderDefault();
      return createElement("p", null, [parsedInput.version, data.word, isDark ? "dark" : "light", refused].join(" "), createElement("img", { src: "${other.url}/image" }));
    };`;
  const { token } = await ownPlugin(user);
  await user("PUT", "/v1/installations/reader/renderer", { source });
  const context = await connect({ url: user.url, token });
  const execute = ({ version }) => ({ content: "to learn", render: { version, data: { word: "学" } } });
  await context.mcp.register({
    id: "words",
    name: "Words",
    tools: [{ name: "define", description: "", inputSchema: { type: "object" }, execute }],
  });
  await context.chat.registerToolRenderer({ mcpId: "words", toolName: "define" });
  await user("PATCH", "/v1/tool-groups/reader~words/tools/define", { alwaysAllowed: true });

  await begin(page, user, model);
  await say(page, 'Call words__define {"version":1}');
  const drawn = page.frameLocator("iframe").first().locator("p");
  await expect(drawn).toHaveText("1 学 light 6");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(drawn).toHaveText("1 学 dark 6");
  for (const version of [2, 3, 4]) await say(page, `Call words__define {"version":${version}}`);
  await expect(page.getByText("That is done.")).toHaveCount(4);
  await expect(page.locator(".generic")).toHaveCount(3);
  await expect(page.locator("iframe")).toHaveCount(2);

  await context.close();
  await user("PATCH", "/v1/installations/reader", { enabled: false });
  await page.reload();
  await expect(page.locator(".generic")).toHaveCount(4);
  await expect(page.locator("iframe")).toHaveCount(0);
  other.stop();
  expect(reached).toEqual([]);
  // The browser has reported each attempt.
  expect(faults.splice(0).filter((fault) => !/Content.Security.Policy|broken/.test(fault))).toEqual([]);
});

test("an outside server that does not answer says so, and a client gets a token", async ({
  page,
  user,
  model,
}) => {
  await page.goto(`${user.url}/settings/tools`);
  await button(page, "Add an MCP server").click();
  await field(page, "Name").fill("Dictionary");
  await field(dialog(page), "URL").fill(model.url);
  await field(page, "Headers").fill("Authorization: Bearer a-secret-key");
  await button(page, "Add").click();
  await expect(page.getByText("is no MCP server")).toBeVisible();
  await button(page, "URL and headers").click();
  await expect(field(page, "Headers")).toHaveValue("");
  await page.keyboard.press("Escape");

  await button(page, "New token").click();
  await field(page, "Name").fill("Laptop");
  await field(page, "Name").press("Enter");
  await expect(dialog(page).locator("pre").last()).toContainText(`"url": "${user.url}/mcp"`);
  await button(page, "Done").click();
  await expect(page.getByText(/^Only reads/)).toBeVisible();
});
