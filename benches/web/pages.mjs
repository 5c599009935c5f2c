// The web app in Chromium: its script, a large source beside a small one, scrolling, typing and live updates.

import { setTimeout } from "node:timers/promises";
import { chromium, launchOptions, signIn } from "../../services/web/test/browser.mjs";
import { ownPlugin, startSite } from "../../services/web/test/site.mjs";
import { itemsOf } from "../clients/items.mjs";

const ROUNDS = 11;
const CALL_SIZE = 20_000;
const size = Number(process.argv[2] ?? CALL_SIZE);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (name, value) => console.log(name.padEnd(58), value);
const ms = (value) => `${value.toFixed(0)} ms`;

/** Runs in each page before the app does. */
function instrument() {
  window.longTasks = [];
  new PerformanceObserver((found) =>
    longTasks.push(...found.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  /** When the frame that first has such an element has been drawn. */
  window.drawn = (isThere) =>
    new Promise((resolve) => {
      const look = () =>
        isThere() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  window.firstScreen = drawn(() => document.querySelector("blockquote"));
}

async function library(site, browser, count) {
  const user = await site.signUp();
  const reader = await ownPlugin(user);
  const items = itemsOf("book", count);
  for (let from = 0; from < count; from += CALL_SIZE)
    await reader("PATCH", "/v1/sources/book", { title: "Book", upsert: items.slice(from, from + CALL_SIZE) });
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 } });
  await signIn(context, user);
  await context.addInitScript(instrument);
  const page = await context.newPage();
  async function open() {
    await page.goto(`${site.url}/w/${user.workspace}/?plugin=reader&source=book`);
    const time = await page.evaluate(() => firstScreen);
    await setTimeout(400);
    return time;
  }
  return { reader, page, open, items };
}

async function script(page) {
  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".js"))
      .map((it) => it.encodedBodySize),
  );
  report("gzipped script before the first page", `${(scripts.reduce((a, b) => a + b) / 1000).toFixed(0)} kB`);
}

async function firstScreens(name, small, large, prepare) {
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of round % 2 ? [0, 1] : [1, 0]) {
      await prepare?.([small, large][side], round);
      times[side].push(await [small, large][side].open());
    }
  }
  const [few, many] = times.map(median);
  report(name, `${ms(few)} for 20, ${ms(many)} for ${size}: ${(many / few).toFixed(2)}x`);
}

async function longTasks(page, name, act) {
  await page.evaluate(() => longTasks.splice(0));
  await act();
  await setTimeout(300);
  const tasks = await page.evaluate(() => longTasks);
  report(
    name,
    tasks.length
      ? `${tasks.length} tasks over 50 ms, the longest ${ms(Math.max(...tasks))}`
      : "no task over 50 ms",
  );
}

async function scrolling({ page }) {
  await page.mouse.move(900, 500);
  await longTasks(page, "scrolling by the wheel, 300 turns", async () => {
    for (let turn = 0; turn < 300; turn++) await page.mouse.wheel(0, 400);
  });
  const times = [];
  await longTasks(page, "jumping to 30 places", async () => {
    for (let jump = 0; jump < 30; jump++) {
      times.push(
        await page.evaluate(async () => {
          const [before, started] = [document.querySelector(".results li").dataset.index, performance.now()];
          scrollTo(0, Math.random() * document.body.scrollHeight);
          const isFilled = () =>
            document.querySelector(".results li").dataset.index !== before &&
            !document.querySelector(".skeleton");
          return (await drawn(isFilled)) - started;
        }),
      );
    }
  });
  report("  until a place is filled", ms(median(times)));
  // A count of long tasks means nothing unless one can be seen.
  await longTasks(page, "  the control: one planted task of 80 ms", () =>
    page.evaluate(() =>
      window.setTimeout(() => {
        for (const end = performance.now() + 80; performance.now() < end; );
      }),
    ),
  );
}

async function typing({ page, open, items }) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await open();
    const { quote } = items[Math.floor(Math.random() * items.length)];
    const marked = page.evaluate(async () => {
      const typed = await new Promise((resolve) =>
        addEventListener("input", () => resolve(performance.now())),
      );
      return (await drawn(() => document.querySelector("mark"))) - typed;
    });
    await page
      .getByLabel("Search in this source")
      .fill(quote.includes(" ") ? quote.split(" ")[0] : quote.slice(0, 2));
    times.push(await marked);
  }
  report("from a key to marked matches, with the 120 ms pause", ms(median(times)));
}

async function live({ page, open, reader }) {
  const times = [];
  await open();
  for (let round = 0; round < ROUNDS; round++) {
    const quote = `Edit ${round}.`;
    const shown = page.evaluate(
      async (quote) =>
        performance.timeOrigin +
        (await drawn(() => document.querySelector("blockquote").textContent === quote)),
      quote,
    );
    const sent = Date.now();
    await reader("PATCH", "/v1/sources/book", { upsert: [{ externalId: "book:0", quote }] });
    times.push((await shown) - sent);
    await setTimeout(600);
  }
  report("from a plugin's write to the screen", ms(median(times)));
}

const site = await startSite("--signup", "open");
const browser = await chromium.launch(launchOptions);
try {
  const [small, large] = [await library(site, browser, 20), await library(site, browser, size)];
  // For the indexer.
  await setTimeout(1000 + size / 20);
  await small.open();
  await script(small.page);
  await large.open();
  await firstScreens("first screen", small, large);
  await scrolling(large);
  await typing(large);
  await live(large);
  await firstScreens(
    "first screen, straight after a sync that edits up to 20,000",
    small,
    large,
    async ({ page, reader, items }, round) => {
      await page.goto("about:blank");
      await reader("PATCH", "/v1/sources/book", {
        upsert: items.slice(0, CALL_SIZE).map((item) => ({ ...item, note: `${round}` })),
      });
    },
  );
} finally {
  await browser.close();
  await site.stop();
}
