import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { ownPlugin } from "./site.mjs";

const text = (text, marks) => ({ type: "formatted", text, ...marks });
const cardsOf = async (user) => (await user("GET", "/v1/cards")).items;

/** At a hand's pace: Slate takes the selection in ten times a second, and puts its own back in between. */
async function selectLast(page, count) {
  for (let length = 1; length <= count; length++) {
    await page.waitForTimeout(250);
    await page.keyboard.press("Shift+ArrowLeft");
  }
  await expect(button(page, "Make a blank").first()).toBeEnabled();
}

test("each of the five types is written, and then answered by keyboard", async ({ page, user }) => {
  await page.goto(`${user.url}/cards/new`);
  await field(page, "Name of the new deck").fill("Physics");
  await page.getByLabel("Then add another").check();
  async function write(type, prompt, fill) {
    const count = (await cardsOf(user)).length;
    await field(page, "Type").selectOption(type);
    await field(page, "Prompt").click();
    await page.keyboard.type(prompt);
    await fill();
    await button(page, "Save").click();
    await expect(field(page, "Prompt")).not.toContainText(prompt.slice(0, 6));
    expect(await cardsOf(user)).toHaveLength(count + 1);
  }
  const options = async (...labels) => {
    for (const [index, label] of labels.entries()) await field(page, `Option ${index + 1}`).fill(label);
  };
  await write("qa", "What is force?", async () => {
    await button(page, "Save").click();
    await expect(field(page, "Answer")).toHaveAccessibleDescription("Must not be blank");
    await field(page, "Answer").fill("Mass times acceleration.");
    // After a lost answer, the later cards must still be new ones.
    await page.route("**/v1/cards", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, "Save").click();
    await expect(page.getByRole("alert")).toContainText("Check your connection");
  });
  await write("qa", "The unit of force is the newton", async () => {
    await selectLast(page, " newton".length);
    await button(page, "Make a blank").click();
    await field(page, "Also accept").fill("N; 牛顿");
    await expect(field(page.getByRole("region", { name: "Preview" }), "Blank 1")).toBeVisible();
  });
  await write("boolean", "Mass is a force.", () => field(page, "False").check());
  await write("single-choice", "Which is a vector?", async () => {
    await options("Speed", "Velocity");
    await field(page, "Option 2 is correct").check();
  });
  await write("multiple-choice", "Which are units?", async () => {
    await button(page, "Add an option").click();
    await options("Joule", "Heat", "Watt");
    await field(page, "Option 3 is correct").check();
  });
  expect((await user("GET", "/v1/decks")).items).toHaveLength(1);
  expect((await cardsOf(user))[1]).toMatchObject({
    type: "cloze",
    prompt: [
      { children: [text("The unit of force is the "), { type: "flashcard-blank", answer: "newton" }] },
    ],
    data: { blanks: [{ answer: "newton", alternativeAnswers: ["N", "牛顿"] }] },
  });

  await page.goto(`${user.url}/review`);
  const turns = [
    ["What is", " ", "Mass times"],
    ["The unit", "牛顿\n", "Correct"],
    ["Mass is", "a", "Not quite"],
    ["a vector", "b", "Correct"],
    ["are units", "ac\n", "Correct"],
  ];
  for (const [prompt, keys, verdict] of turns) {
    await expect(page.locator(".sheet")).toContainText(prompt);
    await page.keyboard.type(keys);
    await expect(page.locator(".sheet")).toContainText(verdict);
    await page.keyboard.press("Enter");
  }
  await expect(page.getByText("You did 5 reviews")).toBeVisible();
  const ratings = async () => (await user("GET", "/v1/reviews")).items.map(({ rating }) => rating).reverse();
  expect(await ratings()).toEqual(["good", "good", "again", "good", "good"]);

  await page.keyboard.press("z");
  await expect(page.locator(".sheet")).toContainText("are units");
  expect(await ratings()).toHaveLength(4);
});

test("editing a card keeps the nodes and the data that the editor does not know", async ({ page, user }) => {
  const formula = { type: "formula", latex: "F=ma", children: [{ text: "" }] };
  const diagram = {
    type: "diagram",
    shapes: [{ x: 1 }],
    children: [{ type: "caption", children: [text("Forces")] }],
  };
  const paragraph = (...more) => ({
    type: "paragraph",
    align: "center",
    children: [text("Given "), formula, text(" what", { colour: "red" }), ...more],
  });
  const last = (words) => ({ type: "paragraph", children: [text(words)] });
  const deck = await user("POST", "/v1/decks", { name: "Physics" });
  const data = { answer: "Force", origin: { page: 3 }, options: 7 };
  const { id } = await user("POST", "/v1/cards", {
    deckId: deck.id,
    type: "qa",
    prompt: [paragraph(), diagram, last("is F")],
    detail: [diagram],
    data,
  });

  await page.goto(`${user.url}/cards/${id}/edit`);
  await field(page, "Prompt").getByText("is F").click();
  await page.keyboard.press("End");
  await page.keyboard.type("?");
  await field(page, "Answer").fill("A force");
  await button(page, "Save").click();
  await link(page, "Edit").waitFor();
  const [{ prompt, detail, data: saved }] = await cardsOf(user);
  expect({ prompt, detail, saved }).toEqual({
    prompt: [paragraph(), diagram, last("is F?")],
    detail: [diagram],
    saved: { ...data, answer: "A force" },
  });
});

test("a plugin's card session is drafted by the model, and the user picks, edits and saves", async ({
  page,
  user,
  model,
}) => {
  const plugin = await ownPlugin(user, { permissions: ["ai:flashcardGeneration"] });
  const session = await plugin("POST", "/v1/card-sessions", {
    mode: "ai",
    title: "Walden",
    content: "Our life is frittered away by detail.",
  });
  await page.goto(session.url);
  await button(page, "Draft with AI").click();
  await link(page, "Choose a model").click();
  await button(page, "Choose").first().click();
  await field(page, "Base URL").fill(model.url);
  await field(page, "Model").fill("example-small");
  await button(page, "Save").click();
  await link(page, "Open").click();
  await button(page, "Draft with AI").click();

  await field(page, "Keep draft 3").uncheck();
  await button(page, "Edit").first().click();
  await field(page, "Answer").fill("Petty detail.");
  await button(page, "Save").click();
  await button(page, "Save 1 card").waitFor();
  await button(page, "Finish").click();
  await button(dialog(page), "Cancel").click();
  await button(page, "Save 1 card").click();
  await expect(page.getByText("2 cards saved")).toBeVisible();
  await button(page, "Finish").click();
  const { status, cards } = await plugin("GET", `/v1/card-sessions/${session.id}?wait=10`);
  expect(status).toBe("completed");
  expect(cards).toMatchObject([
    { data: { answer: "Petty detail." }, references: [{ title: "Walden" }] },
    { type: "cloze" },
  ]);
  expect((await user("GET", "/v1/decks")).items).toMatchObject([{ name: "Walden", cardCount: 2 }]);

  await page.goto(`${user.url}/settings/ai`);
  await expect(page.getByText("1 of 100 today")).toBeVisible();
});

test("a card that is being written is still saved after the plugin cancels its session", async ({
  page,
  user,
}) => {
  const plugin = await ownPlugin(user);
  const session = await plugin("POST", "/v1/card-sessions", { title: "论语", content: "学而不思则罔" });
  await page.goto(session.url);
  await expect(button(page, "Draft with AI")).toHaveCount(0);
  await button(page, "Start from the passage").click();
  await field(page, "Prompt").getByText("学而").click();
  await page.keyboard.press("End");
  await selectLast(page, 1);
  await page.keyboard.press("Control+D");
  await plugin("POST", `/v1/card-sessions/${session.id}/close`, { status: "cancelled" });
  await button(page, "Save").click();
  await expect
    .poll(() => cardsOf(user))
    .toMatchObject([{ data: { blanks: [{ answer: "罔" }] }, references: [{ title: "论语" }] }]);
});

test("a deck follows a plugin's writes, and is deleted only after a question", async ({ page, user }) => {
  const plugin = await ownPlugin(user, { permissions: ["flashcards:write"] });
  const deck = await plugin("POST", "/v1/decks", { name: "Pushed" });
  await page.goto(`${user.url}/decks/${deck.id}`);
  await expect(page.getByText("This deck has no cards yet")).toBeVisible();
  await plugin("POST", "/v1/cards", {
    deckId: deck.id,
    type: "qa",
    prompt: "Live?",
    data: { answer: "Yes" },
  });
  await expect(link(page, "Live?")).toBeVisible();
  await expect(link(page, "Flashcards 1")).toBeVisible();
  await button(page, "More actions").click();
  await button(page, "Delete deck…").click();
  await expect(dialog(page)).toContainText("its 1 card");
  await button(dialog(page), "Delete").click();
  await expect(page.getByText("Remember what you read")).toBeVisible();
});

test("the editor pastes its own copy whole, and another app's as text", async ({ page, user }) => {
  await page.goto(`${user.url}/cards/new`);
  await expect(field(page, "Prompt")).toBeFocused();
  await page.keyboard.type("echo");
  await selectLast(page, 4);
  for (const keys of ["Control+B", "Control+X", "Control+V", "Control+V"]) await page.keyboard.press(keys);
  await expect(field(page, "Prompt").locator("strong")).toHaveText("echoecho");

  await field(page, "Prompt").evaluate((prompt) => {
    const fragment = btoa(
      encodeURIComponent('[{"type": "p", "children": [{"text": "x"}]}, {"children": []}]'),
    );
    const dataTransfer = new DataTransfer();
    dataTransfer.setData("text/html", `<p data-slate-fragment="${fragment}">x</p>`);
    dataTransfer.setData("text/plain", " foreign");
    prompt.dispatchEvent(
      new InputEvent("beforeinput", {
        inputType: "insertFromPaste",
        dataTransfer,
        bubbles: true,
        cancelable: true,
      }),
    );
  });
  await expect(field(page, "Prompt")).toHaveText("echoecho foreign");
});

test("review passes a card that is gone or odd, and rates none twice when the queue cannot be read", async ({
  page,
  user,
}) => {
  const deck = await user("POST", "/v1/decks", { name: "Deck" });
  const odd = { toString: 1 };
  const children = [
    { text: "Odd", type: odd },
    { type: "flashcard-blank", blankId: odd, answer: odd, children: [] },
  ];
  const prompts = [
    "Gone",
    [{ type: "paragraph", children }],
    ...Array.from({ length: 9 }, (_, index) => `Card ${index}`),
  ];
  const cards = prompts.map((prompt) => ({ deckId: deck.id, type: "qa", prompt, data: { answer: "Yes" } }));
  const { ids } = await user("POST", "/v1/cards/batch", { cards });
  await page.goto(`${user.url}/cards/${ids[1]}/edit`);
  await expect(field(page, "Prompt")).toContainText("Odd");

  await page.goto(`${user.url}/review`);
  await expect(page.locator(".sheet")).toContainText("Gone");
  await page.route("**/v1/reviews/due*", (route) => route.abort());
  await user("DELETE", `/v1/cards/${ids[0]}`);
  for (const prompt of ["Gone", "Odd", ...prompts.slice(2, 10)]) {
    await expect(page.locator(".sheet")).toContainText(prompt);
    await page.keyboard.press("Enter");
    await button(page, /^Good/).click();
  }
  await button(page, "Try again").waitFor();
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.locator(".sheet")).toContainText("Card 8");
  expect((await user("GET", "/v1/reviews")).items).toHaveLength(9);
});
