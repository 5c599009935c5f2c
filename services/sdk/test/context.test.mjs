import assert from "node:assert/strict";
import { test } from "node:test";
import { AuthorizationError, connect, definePlugin, NetworkError, ValidationError } from "../dist/index.js";
import { installed, proxy, url } from "./service.mjs";

const book = { key: "https://example.com/书?a#b", title: "Book" };
const numbered = (count, quote = "Words.") =>
  Array.from({ length: count }, (_, index) => ({ externalId: `n${index}`, quote }));
const counts = ({ inserted, updated, deleted }) => [inserted, updated, deleted];

async function reader(permissions, options) {
  const { user, token } = await installed(permissions);
  const context = await connect({ token, ...options });
  context.excerpts.register({ label: "Reader" });
  return { user, context, ...context };
}

test("writes wait for a registration that was not awaited, and go in order", async () => {
  const { excerpts } = await reader();
  const writes = [
    excerpts.replace(book, numbered(3)),
    excerpts.patch(book, { remove: ["n0"] }),
    excerpts.replace(book, numbered(2)),
  ];
  assert.deepEqual((await Promise.all(writes)).map(counts), [
    [3, 0, 0],
    [0, 0, 1],
    [0, 1, 1],
  ]);
  assert.deepEqual(await excerpts.sources(), [{ ...book, author: null, url: null, count: 2 }]);
  assert.deepEqual(
    (await excerpts.items(book.key)).map((item) => item.deleted),
    [false, false, true],
  );
});

test("a registration that fails is told of, and fails the writes", async () => {
  const warnings = [];
  const { excerpts } = await connect({
    token: (await installed()).token,
    onWarning: (text) => warnings.push(text),
  });
  excerpts.register({ label: " " });
  await assert.rejects(excerpts.replace(book, []), /label must not be blank/);
  assert.match(warnings.join(), /Registering failed/);
});

test("more than 20,000 items are staged, and read back in pages", async () => {
  const { excerpts } = await reader();
  assert.deepEqual(counts(await excerpts.replace(book, numbered(20_001))), [20_001, 0, 0]);
  assert.equal((await excerpts.items(book.key)).length, 20_001);
});

test("a fetch that throws half-way changes nothing, and neither does what is no list", async () => {
  const { excerpts } = await reader();
  await excerpts.replace(book, numbered(2));
  async function* halfFetched() {
    yield* numbered(6000, "New words.");
    throw new Error("page 2 timed out");
  }
  await assert.rejects(excerpts.replace(book, halfFetched()), /page 2 timed out/);
  for (const items of [undefined, null, "", {}])
    await assert.rejects(excerpts.replace(book, items), TypeError);
  for (const key of ["", ".", ".."]) await assert.rejects(excerpts.replace({ key }, []), TypeError);
  await assert.rejects(excerpts.patch(book, { removes: ["n0"] }), /removes is not a field/);
  assert.deepEqual(counts(await excerpts.replace(book, [].values(), { dryRun: true })), [0, 0, 2]);
  assert.deepEqual(counts(await excerpts.replace(book, numbered(2))), [0, 0, 0]);
});

test("what is sent is taken at the call, and a spent iterator empties nothing", async () => {
  const { excerpts } = await reader();
  const [source, items] = [{ key: "a" }, numbered(2)];
  const written = excerpts.replace(source, items);
  [source.key, items[0].quote, items.length] = ["b", "Changed.", 0];
  await assert.rejects(excerpts.patch(source, { upsert: [{ anchor: 1n }] }), /BigInt/);
  await written;
  const once = numbered(1).values();
  await excerpts.replace({ key: "a" }, once, { dryRun: true });
  await assert.rejects(excerpts.replace({ key: "a" }, once), /is spent/);
  assert.deepEqual(counts(await excerpts.replace({ key: "a" }, numbered(2))), [0, 0, 0]);
});

test("a stored value whose answer is lost is neither swapped twice nor written late", async (t) => {
  const { url, faults } = await proxy(t);
  const { storage } = await connect({ url, token: (await installed()).token });
  const { etag } = await storage.entry("key");
  faults.push("lose the answer");
  await storage.set("key", 1, { ifMatch: etag });
  faults.push({ status: 500, body: "Proxy error" });
  await Promise.all([storage.set("key", 2), storage.set("key", 3)]);
  assert.equal(await storage.get("key"), 3);
});

test("an error names the item and the field, on any page", async () => {
  const { excerpts } = await reader();
  const items = numbered(5002).with(5001, { externalId: "bad", quote: " " });
  for (const given of [items, items.values()]) {
    const error = await excerpts.replace(book, given).catch((error) => error);
    assert(error instanceof ValidationError && error.requestId);
    assert.equal(error.message, 'Item 5001 ("bad"): quote must not be blank');
    assert.deepEqual(error.errors, [
      {
        pointer: "/items/5001/quote",
        detail: "must not be blank",
        index: 5001,
        field: "quote",
        externalId: "bad",
      },
    ]);
  }
});

test("a time that failed to parse is refused, and not sent as null", async () => {
  const { excerpts } = await reader();
  const items = [...numbered(5001), { externalId: "late", quote: "Words.", time: Date.parse("soon") }];
  const error = { name: "ValidationError", message: /^Item 5001 \("late"\): time must be a number/ };
  await assert.rejects(excerpts.replace(book, items), error);
  await assert.rejects(excerpts.replace(book, items.values()), error);
  await assert.rejects(excerpts.patch(book, { upsert: items }), error);
  assert.deepEqual(await excerpts.sources(), []);
});

test("it warns when items move", async () => {
  const warnings = [];
  const { excerpts } = await reader([], { onWarning: (text) => warnings.push(text) });
  for (const key of ["a", "b"]) await excerpts.replace({ key }, numbered(2));
  assert.match(warnings.join("|"), /^2 items moved to "b"[^|]*$/);
});

test("a lost answer is asked for again and creates nothing twice", async (t) => {
  const { url, faults, seen } = await proxy(t);
  const { flashcards, excerpts } = await reader(["flashcards:read", "flashcards:write"], {
    url,
    compress: true,
  });
  await excerpts.replace(book, numbered(1000));
  assert.equal(seen.at(-1).headers["content-encoding"], "gzip");

  faults.push("lose the answer", { status: 502, body: "<h1>Bad gateway</h1>" });
  const deck = await flashcards.createDeck({ name: "Deck" });
  faults.push("lose the answer");
  await flashcards.createCard({ deckId: deck.id, type: "qa", prompt: "Why?", data: { answer: "So." } });
  assert.deepEqual(
    (await flashcards.listDecks()).map((deck) => deck.cardCount),
    [1],
  );
});

test("it waits as long as Retry-After says, and gives up when that is pointless", async (t) => {
  const { url, faults, seen } = await proxy(t);
  const { token } = await installed();
  const { storage } = await connect({ url, token, retries: 1 });
  const refusal = (status, code, seconds) => ({
    status,
    headers: { "Retry-After": seconds },
    body: JSON.stringify({ status, code, detail: code }),
  });
  faults.push(refusal(503, "busy", 1));
  await storage.set("key", 1);
  assert(seen.at(-1).at - seen.at(-2).at >= 990);

  for (const fault of [refusal(429, "too_many_attempts", 3600), refusal(502, "model_failed", 0)]) {
    faults.push(fault);
    await assert.rejects(storage.get("key"), { code: JSON.parse(fault.body).code });
  }
  faults.push("lose the answer", "lose the answer");
  await assert.rejects(storage.get("key"), NetworkError);
});

test("storage tells null from nothing, and compares before it swaps", async () => {
  const { storage } = await reader();
  const absent = await storage.entry("key");
  for (const value of [null, false, 0, "", { a: ["\0"] }]) {
    await storage.set("key", value);
    assert.deepEqual(await storage.get("key"), value);
  }
  await assert.rejects(storage.set("key", 1, { ifMatch: absent.etag }), { code: "precondition_failed" });
  await storage.set("key", 1, { ifMatch: (await storage.entry("key")).etag });
  await storage.set("other", 2, { ifMatch: absent.etag });
  await storage.delete("key");
  assert.deepEqual([await storage.get("key"), await storage.keys()], [undefined, ["other"]]);
});

test("an excerpt's actions are listed in the user's language, and run", async () => {
  const { excerpts, materials, user } = await reader([], { language: "zh" });
  await excerpts.replace(book, numbered(1));
  const actions = await materials.actions((await excerpts.items(book.key))[0].ref);
  assert.deepEqual(
    actions.map(({ id, label }) => `${id} ${label}`),
    ["card 转为卡片", "question 转为问题"],
  );
  assert.equal((await user("GET", `/v1/notes/${(await actions[1].run()).ref}`)).kind, "question");
});

test("a card session resolves when the user is done, and ends with its plugin", async () => {
  const { flashcards, user, context } = await reader();
  const deckId = (await user("POST", "/v1/decks", { name: "Deck" })).id;
  const makeOneCard = async (page) => {
    const session = `/v1${new URL(page).pathname}`;
    await user("POST", `${session}/cards`, {
      type: "boolean",
      prompt: "Is it?",
      data: { booleanAnswer: true },
    });
    await user("POST", `${session}/close`, { status: "completed" });
  };
  const { status, cards } = await flashcards.openCreate({ content: "Text.", deckId, onOpen: makeOneCard });
  assert.deepEqual([status, cards.map((card) => card.type)], ["completed", ["boolean"]]);

  await assert.rejects(flashcards.generate({ content: "Text." }), AuthorizationError);
  await flashcards.openCreate({ content: "Text.", onOpen: () => context.close() }).catch(() => {});
  assert.deepEqual((await user("GET", "/v1/card-sessions")).items, []);
});

test("a plugin stops when it is disabled, and takes no other plugin's token", async () => {
  const { user, token } = await installed();
  const events = [];
  const create = () => ({
    activate: (context) => context.register({ dispose: () => events.push("disposed") }),
    deactivate: () => events.push("deactivated"),
  });
  await assert.rejects(definePlugin({ id: "other", create }).start({ token }), /is for the plugin reader/);
  await assert.rejects(connect({ token: user.token }), /a user's token/);
  await assert.rejects(connect({ token, url: "http://excerpta.example" }), /in clear/);

  const { context } = await definePlugin({ id: "reader", create }).start({ token });
  await user("PATCH", "/v1/installations/reader", { enabled: false });
  await assert.rejects(context.excerpts.sources(), { code: "plugin_disabled" });
  assert.equal(context.signal.reason.code, "plugin_disabled");
  await context.close();
  assert.deepEqual(events, ["disposed", "deactivated"]);
});

test("search finds excerpts and notes", async (t) => {
  const { user, token } = await installed(["materials:read"]);
  const context = await connect({ url, token });
  t.after(() => context.close());
  context.excerpts.register({ label: "Reader" });
  await context.excerpts.replace({ key: "walden" }, [{ externalId: "1", quote: "Simplify, simplify." }]);
  await user("POST", "/v1/notes", { title: "To simplify" });
  assert.equal((await context.search.excerpts({ q: "simplify" })).items[0].quote, "Simplify, simplify.");
  assert.equal((await context.search.notes({ q: "simplify" })).items[0].title, "To simplify");
});
