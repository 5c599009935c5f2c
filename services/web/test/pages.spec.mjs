// Every page in both languages, both themes and both widths. The screenshots go to target/screenshots.

import AxeBuilder from "@axe-core/playwright";
import { expect, signIn, test } from "./fixtures.mjs";
import { furnish } from "./showcase.mjs";

const WIDTHS = {
  desktop: { viewport: { width: 1360, height: 860 } },
  phone: { viewport: { width: 375, height: 760 }, hasTouch: true, isMobile: true },
};

for (const locale of ["en-GB", "zh-CN"]) {
  for (const [width, device] of Object.entries(WIDTHS)) {
    test.describe(`${locale} on a ${width}`, () => {
      test.use({ locale, reducedMotion: "reduce", ...device });
      test("every page fits, and has no serious accessibility fault", async ({
        page,
        newSite: site,
        model,
      }) => {
        test.setTimeout(900_000);
        const say = (english, chinese) => (locale === "en-GB" ? english : chinese);
        const press = (english, chinese) =>
          page
            .getByRole("button", { name: say(english, chinese), exact: true })
            .first()
            .click();

        async function look(name, path, act) {
          if (path) await page.goto(new URL(path, site.url).href);
          await page.locator("h1, .empty").first().waitFor({ state: "attached" });
          await act?.();
          await expect(page.locator(".progress, .loading, div[aria-busy=true]")).toHaveCount(0);
          await page.evaluate(() => document.fonts.ready);
          const overflow = await page.evaluate(
            () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
          );
          expect.soft(overflow, `${name} is too wide`).toBeLessThanOrEqual(0);
          for (const colorScheme of ["light", "dark"]) {
            await page.emulateMedia({ colorScheme });
            await page.screenshot({
              path: `../../target/screenshots/${name}.${locale}.${width}.${colorScheme}.png`,
              caret: "initial",
            });
            const axe = new AxeBuilder({ page }).setLegacyMode();
            const { violations } = await (colorScheme === "dark"
              ? axe.withRules("color-contrast")
              : axe
            ).analyze();
            const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
            expect
              .soft(
                serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
                `${name}, ${colorScheme}`,
              )
              .toEqual([]);
          }
        }

        await look("first-run", "/");
        await look("first-account", site.link);
        const { owner, reader, clipper, excerpts, deck, cardIds, note, invitation, device } = await furnish(
          site,
          model,
        );
        await look("sign-in", "/");
        await look("invitation", invitation.url);

        await signIn(page.context(), owner);
        const empty = `/w/${(await owner("POST", "/v1/workspaces", { name: "Empty" })).id}`;
        for (const view of ["", "notes", "decks", "history"])
          await look(`empty-${view || "library"}`, `${empty}/${view}`);

        await look("library", `/w/${owner.workspace}/`);
        await look("workspaces", undefined, () => page.locator(".menu-face").click());
        await look("source", "/?plugin=e-reader&source=Walden");
        await look("search", `/?q=${say("deliber", "学")}`);
        await look("excerpt", `/?excerpt=${excerpts[0].ref}`, () =>
          page.getByText("On reading slowly").waitFor(),
        );
        await look("finder", "/", async () => {
          await page.keyboard.press("Control+K");
          await page.keyboard.type("read");
          await page.getByRole("option", { name: /On reading slowly/ }).waitFor();
        });
        await look("import", "/import");
        await look("import-preview", undefined, async () => {
          const rows =
            "Highlight,Title,Author,Date\nSimplify.,Walden,Thoreau,01/02/2024\n学而时习之,论语,孔子,\n,Walden,,";
          await page
            .locator("input[type=file]")
            .setInputFiles({ name: "books.csv", mimeType: "text/csv", buffer: Buffer.from(rows) });
          await page.locator("summary").first().click();
        });
        await owner("PUT", "/v1/ai/models/chat", { baseUrl: model.url, model: "a-local-model" });
        const write = async (text) => {
          await page.locator(".composer textarea").fill(text);
          await page.keyboard.press("Enter");
        };
        await look("conversation", "/chat", async () => {
          await write(say("Where have I read of living deliber?", "我读过哪些关于 学？"));
          await page.locator(".citation").waitFor();
        });
        await look("confirmation", undefined, async () => {
          await write('Call create_deck {"name":"Walden"}');
          await page.locator(".call[data-state=asking]").waitFor();
        });
        await look("trajectory", undefined, () => press("Trajectory", "轨迹"));
        await look("conversations", "/chat");
        await owner("POST", "/v1/tool-groups", { name: "Dictionary", server: { url: model.url } });
        await look("tools", "/settings/tools");
        await look("playground", "/playground", async () => {
          await page.getByLabel("pages", { exact: true }).waitFor();
          await press("Run", "运行");
          await page.frameLocator("iframe.sandbox").getByText("hours").waitFor();
        });
        await look("notes", "/notes");
        await look("note", `/notes/${note.ref}`);
        await look("note-editor", `/notes/${note.ref}/edit`);
        await look("decks", "/decks");
        await look("deck", `/decks/${deck.id}`);
        await look("suspended", "/suspended");
        await look("card", `/cards/${cardIds[0]}`);
        await look("editor-choice", `/cards/${cardIds[0]}/edit`);
        await look("editor-cloze", `/cards/${cardIds[1]}/edit`);
        await look("editor-new", "/cards/new");
        await look("review", `/review?deck=${deck.id}`);
        await look("review-answer", undefined, () => page.keyboard.press("a"));
        await look("review-cloze", undefined, async () => {
          await page.keyboard.press("3");
          await page.locator("input.gap").first().fill("罔");
        });
        await look("catalog", "/plugins");
        await look("plugin", "/plugins/catalog/markdown-highlights");
        await look("consent", undefined, () => press("Install", "安装"));
        await look("versions", "/plugins/catalog/web-clipper?tab=versions");
        await look("installed", "/plugins/installed");
        await look("installation", "/plugins/installed/web-clipper");
        await look("token", "/plugins/installed/e-reader", async () => {
          await press("New token", "新建令牌");
          await page.keyboard.type("desk\n");
          await page.locator(".copyable").first().waitFor();
        });
        await look("readwise", "/plugins/readwise");
        await look("readwise-installed", undefined, async () => {
          await press("Install", "安装");
          await page.locator(".copyable").first().waitFor();
        });
        await owner("DELETE", "/v1/installations/readwise");
        await look("own-plugin", "/plugins/new");
        await look("device", device.verification_uri_complete, () => page.locator(".device-code").waitFor());
        await look("publishing", "/plugins/publishing");
        await look("review-queue", "/plugins/review");
        await look("submission", "/plugins/packages/markdown-highlights/1.1.0");
        for (const view of ["", "workspace", "members", "ai", "audit"])
          await look(`settings-${view || "account"}`, `/settings/${view}`);
        await look("not-found", "/nothing");

        const kept = {
          externalId: "Walden:1",
          quote: "Our life is frittered away by detail.",
          location: "ch. 2, p. 91",
        };
        const { syncId } = await reader.replace("Walden", [kept], { author: "Henry David Thoreau" });
        await look("history", "/history");
        await look("sync", `/history/${syncId}`);
        await look("undo", undefined, async () => {
          await press("Undo", "撤销");
          await page.getByRole("dialog").waitFor();
        });
        const session = await clipper("POST", "/v1/card-sessions", {
          mode: "ai",
          title: "Walden",
          content: "Our life is frittered away by detail. Simplify, simplify.",
        });
        await look("alerts", "/");
        await look("card-session", session.url, async () => {
          await press("Draft with AI", "让 AI 起草");
          await page.locator(".drafts li").first().waitFor();
        });
      });
    });
  }
}
