// A lived-in site for the screenshots. The quotations are in the public domain.

import { askForCode, connect, ownPlugin, packageOf, publish } from "./site.mjs";

const DAY = 86_400_000;

const BOOKS = [
  [
    "Meditations",
    "Marcus Aurelius",
    [
      ["The best way of avenging thyself is not to become like the wrong-doer.", "Book VI"],
      [
        "Look within. Within is the fountain of good, and it will ever bubble up, if thou wilt ever dig.",
        "Book VII",
      ],
    ],
  ],
  [
    "红楼梦",
    "曹雪芹",
    [
      ["世事洞明皆学问，人情练达即文章。", "第五回"],
      ["满纸荒唐言，一把辛酸泪。都云作者痴，谁解其中味？", "第一回"],
    ],
  ],
  [
    "On the Origin of Species",
    "Charles Darwin",
    [
      [
        "From so simple a beginning endless forms most beautiful and most wonderful have been, and are being, evolved.",
        "ch. 14",
      ],
    ],
  ],
  [
    "论语",
    "孔子",
    [
      ["子曰：“学而不思则罔，思而不学则殆。”", "为政", "blue", "读书和思考，缺一不可。"],
      ["知之者不如好之者，好之者不如乐之者。", "雍也"],
    ],
  ],
  [
    "Of Studies",
    "Francis Bacon",
    [["Reading maketh a full man; conference a ready man; and writing an exact man.", "Essays", "green"]],
  ],
  [
    "故乡",
    "鲁迅",
    [
      [
        "我在朦胧中，眼前展开一片海边碧绿的沙地来，上面深蓝的天空中挂着一轮金黄的圆月。我想：希望是本无所谓有，无所谓无的。这正如地上的路；其实地上本没有路，走的人多了，也便成了路。",
        "《呐喊》",
        "pink",
      ],
    ],
  ],
  [
    "Walden",
    "Henry David Thoreau",
    [
      [
        "I went to the woods because I wished to live deliberately, to front only the essential facts of life, and see if I could not learn what it had to teach, and not, when I came to die, discover that I had not lived.",
        "ch. 2",
        "yellow",
        "“Deliberately” is the whole book in one word.",
      ],
      ["Our life is frittered away by detail. Simplify, simplify.", "ch. 2", "yellow"],
      ["Books must be read as deliberately and reservedly as they were written.", "ch. 3"],
      ["Time is but the stream I go a-fishing in.", "ch. 2", "blue"],
    ],
  ],
];

const README = `# Markdown highlights

Syncs every \`==highlight==\` in a folder of notes, and keeps watching it.

## What it does

- One source for each file, titled by its first heading.
- A footnote after a highlight becomes its comment.

| Option | Meaning |
|---|---|
| \`--once\` | Sync, and stop |

\`\`\`sh
excerpta-plugin run markdown-highlights -- ~/Notes
\`\`\`
`;

const PLUGINS = [
  {
    id: "markdown-highlights",
    name: "Markdown highlights",
    description: "Syncs the highlights in a folder of Markdown notes, as you save them.",
    categories: ["sync"],
    keywords: ["markdown", "notes"],
    permissions: ["flashcards:write", "materials:read"],
  },
  {
    id: "web-clipper",
    name: "Web clipper",
    description: "Keeps what you select on any page, with a link back to the place.",
    categories: ["sync"],
    permissions: ["flashcards:write", "ai:flashcardGeneration"],
  },
  {
    id: "paper-notes",
    name: "论文批注",
    description: "同步 PDF 论文中的划线和批注，保留页码。",
    categories: ["sync", "import"],
    permissions: ["materials:read", "flashcards:manage"],
  },
  {
    id: "weekly-digest",
    name: "Weekly digest",
    description: "Writes the week’s excerpts to a page that you can print.",
    categories: ["export"],
    permissions: ["materials:read"],
  },
];

async function catalog(owner) {
  const files = { "README.md": README, "CHANGELOG.md": "## 1.0.0\n\nThe first version." };
  for (const manifest of PLUGINS) await publish(owner, manifest, files);
  await owner("POST", "/v1/installations", { pluginId: "web-clipper" });
  await publish(
    owner,
    { ...PLUGINS[1], version: "1.1.0", permissions: [...PLUGINS[1].permissions, "materials:read"] },
    files,
  );
  await owner("PATCH", "/v1/installations/web-clipper", { version: "1.1.0" });
  await publish(owner, { ...PLUGINS[1], version: "1.2.0" }, files);
  await owner("POST", "/v1/packages", packageOf({ ...PLUGINS[0], version: "1.1.0" }, files));
  return connect(owner, "web-clipper", "Web clipper");
}

async function library(owner) {
  const reader = await ownPlugin(owner, {
    id: "e-reader",
    name: "E-reader",
    openUrl: "https://reader.example.com/{sourceKey}",
  });
  const places = ["Walden:0", "故乡:0", "Of Studies:0", "论语:0"];
  for (const [title, author, passages] of BOOKS) {
    const items = passages.map(([quote, location, color, note], index) => {
      const externalId = `${title}:${index}`;
      const age = places.includes(externalId) ? places.indexOf(externalId) : 9 + index;
      return { externalId, quote, location, color, note, time: Date.now() - age * DAY };
    });
    if (title === "Meditations") await reader.replace(title, items, { author });
    const { syncId } = await reader.replace(title, title === "Meditations" ? [] : items, { author });
    if (title === "Meditations") await owner("POST", `/v1/syncs/${syncId}/undo`);
  }
  const excerpts = (await owner("GET", "/v1/excerpts?order=newest")).items;
  await owner("PATCH", `/v1/excerpts/${excerpts[0].ref}`, { tags: ["living"] });
  await owner("PATCH", `/v1/excerpts/${excerpts[1].ref}`, { tags: ["希望"] });
  return { reader, excerpts };
}

async function study(owner, excerpts) {
  const act = (index, action) => owner("POST", `/v1/materials/${excerpts[index].ref}/actions/${action}`, {});
  const deck = await owner("POST", "/v1/decks", {
    name: "Commonplaces",
    description: "Lines to know by heart.",
  });
  const drill = await owner("POST", "/v1/decks", { name: "古文名句" });
  const options = ["Conference", "Writing", "Reading"].map((label, index) => ({
    id: label,
    label,
    isCorrect: index === 1,
  }));
  const references = [{ refType: "content", contentRef: excerpts[2].ref }];
  const cards = [
    {
      type: "single-choice",
      prompt: "According to Bacon, what maketh an *exact* man?",
      data: { options, explanation: "Reading makes one full, and conference ready." },
      references,
      tags: ["essays"],
    },
    {
      type: "cloze",
      prompt: "学而不思则{{1}}，思而不学则{{2}}。",
      data: {
        blanks: [..."罔殆"].map((answer, index) => ({ id: answer, placeholder: `{{${index + 1}}}`, answer })),
      },
    },
    { type: "qa", prompt: "Why did Thoreau go to the woods?", data: { answer: "To live deliberately." } },
  ];
  const { ids } = await owner("POST", "/v1/cards/batch", {
    cards: cards.map((card) => ({ ...card, deckId: deck.id })),
  });
  const drilled = Array.from({ length: 60 }, () => ({
    deckId: drill.id,
    type: "qa",
    prompt: "知之者不如什么？",
    data: { answer: "好之者。" },
  }));
  for (const [index, id] of (await owner("POST", "/v1/cards/batch", { cards: drilled })).ids.entries()) {
    let reviewedAt = Date.now() - ((index * index) % 29) * DAY - 1000;
    while (reviewedAt < Date.now())
      reviewedAt = (
        await owner("POST", `/v1/cards/${id}/reviews`, { rating: index % 4 ? "good" : "hard", reviewedAt })
      ).due;
    if (index === 0) await owner("PATCH", `/v1/cards/${id}/schedule`, { suspended: true });
  }
  await act(0, "flashcard");
  await act(3, "question");
  const markdown =
    "Thoreau and Bacon both treat reading as **work**, not rest.\n\n1. Read slowly.\n2. Write down what it changed.\n\n读书要慢，写下来才算数。";
  const note = await owner("POST", "/v1/notes", {
    title: "On reading slowly",
    markdown,
    cites: [excerpts[0].ref, excerpts[2].ref],
  });
  return { deck, cardIds: ids, note };
}

export async function furnish(site, model) {
  const owner = await site.signUp({
    email: "reader@example.com",
    name: "Reading room",
    invitation: site.invitation,
  });
  const invite = () => owner("POST", "/v1/invitations", { role: "editor" });
  await site.signUp({ email: "guest@example.com", invitation: (await invite()).invitation });
  await owner("PUT", "/v1/ai/models/flashcardGeneration", { baseUrl: model.url, model: "example-small" });
  const clipper = await catalog(owner);
  const { reader, excerpts } = await library(owner);
  return {
    owner,
    reader,
    clipper,
    excerpts,
    ...(await study(owner, excerpts)),
    invitation: await invite(),
    device: await askForCode(site.url, "paper-notes"),
  };
}
