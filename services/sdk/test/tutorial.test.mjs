// Follows docs/tutorial.md with the packed SDK, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import { administrator, eventually, proxy, signUp, url } from "./service.mjs";

const ID = "markdown-highlights";
const sdk = fileURLToPath(new URL("..", import.meta.url));
const home = mkdtempSync(join(tmpdir(), "excerpta-tutorial-"));
const [project, notes] = [join(home, ID), join(home, "Notes")];
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--silent", "--no-audit", "--no-fund"], { cwd, encoding: "utf8" });
let author;

function start(args, { cwd = project, ...settings } = {}) {
  const env = { PATH: process.env.PATH, HOME: home, EXCERPTA_URL: url, ...settings };
  const child = spawn(join(home, "node_modules/.bin/excerpta-plugin"), args, { cwd, env });
  const running = {
    child,
    output: "",
    ended: once(child, "close").then(([status]) => ({ status, output: running.output })),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (running.output += text));
  after(() => child.kill());
  return running;
}

async function succeed(args, settings) {
  const { status, output } = await start(args, settings).ended;
  assert.equal(status, 0, output);
  return output;
}

async function quotes(user) {
  const { items } = await user("GET", "/v1/excerpts?order=written");
  return items.map(({ source, location, quote }) => [source.title, location, quote].join("|")).sort();
}

before(async () => {
  author = await signUp();
  const packed = npm(sdk, "pack", "--ignore-scripts", "--pack-destination", home).trim();
  npm(home, "install", "--prefix", home, join(home, packed));
  mkdirSync(join(notes, "读书"), { recursive: true });
  writeFileSync(
    join(notes, "walden.md"),
    "\ufeff---\r\ntitle: ==no==\r\n---\r\n# Walden\r\n\r\n## Economy\r\n\r\n==Simplify==, ==Simplify==. If a == b == c, `==no==`.\r\n\r\n```\r\n==no==\r\n```\r\n",
  );
  writeFileSync(
    join(notes, "读书/论语.MD"),
    "```a``` ![](data:AA==) if a==b 子曰：<mark>学而时习之</mark> and ==不亦说乎==",
  );
});
after(() => rmSync(home, { recursive: true }));

test("the template type-checks and runs", async () => {
  await succeed(["new", ID], { cwd: home });
  npm(project, "install");
  npm(project, "run", "check");
  assert.match(await succeed(["dev"], { EXCERPTA_USER_TOKEN: author.token }), /^1 new/);
  assert.match(await succeed(["dev"], { EXCERPTA_USER_TOKEN: author.token }), /^0 new/);
  assert.equal((await author("GET", `/v1/installations/${ID}/tokens`)).items.length, 1);
});

test("a renderer is bundled for dev, and packed", async () => {
  const [folder, asAuthor] = [join(home, "cards"), { EXCERPTA_USER_TOKEN: author.token }];
  cpSync(project, folder, { recursive: true, verbatimSymlinks: true });
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  writeFileSync(
    join(folder, "manifest.json"),
    JSON.stringify({ ...manifest, id: "cards", renderer: "src/cards.tsx" }),
  );
  writeFileSync(join(folder, "src/cards.tsx"), "export default () => <b>A card</b>;");
  await succeed(["pack"], { cwd: folder });
  const packed = unzipSync(readFileSync(join(folder, `cards-${manifest.version}.zip`)));
  assert.equal(JSON.parse(Buffer.from(packed["manifest.json"])).renderer, "renderer.js");
  writeFileSync(
    join(folder, "src/index.ts"),
    readFileSync(join(folder, "src/index.ts"), "utf8").replace(ID, "cards"),
  );
  await succeed(["dev"], { cwd: folder, ...asAuthor });
  const { source } = await author("GET", "/v1/installations/cards/renderer");
  assert(source.includes("A card") && source === Buffer.from(packed["renderer.js"]).toString());
});

test("a packaged tool is installed from its lockfile, and no script runs", async () => {
  const [cwd, user] = [join(home, "shout"), await signUp()];
  const write = (name, content) =>
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  mkdirSync(join(cwd, "loud"), { recursive: true });
  write("loud/package.json", {
    name: "loud",
    version: "1.0.0",
    scripts: { postinstall: `touch ${join(cwd, "ran")}` },
  });
  write("loud/index.js", "module.exports = (text) => text.toUpperCase();");
  const dependencies = { loud: `file:${npm(cwd, "pack", "./loud", "--ignore-scripts").trim()}` };
  write(
    "tool.tsx",
    `import { toolHelper } from "@excerpta/tools";
     import loud from "loud";
     export default toolHelper({
       name: "shout", description: "Shouts.", permissions: ["fs", "net"],
       execute: () => loud("hi"), ui: { Result: (text) => <b>{text}</b> },
     });`,
  );
  const install = () =>
    start(["tool", "install", "--grant", "fs"], { cwd, EXCERPTA_USER_TOKEN: user.token }).ended;
  write("package.json", { dependencies, scripts: { prepare: "true" } });
  assert.match((await install()).output, /package.json\/scripts/);
  write("package.json", { dependencies });
  assert.match((await install()).output, /needs a package-lock.json/);
  npm(cwd, "install", "--package-lock-only", "--ignore-scripts");
  assert.match((await install()).output, /shout is installed.*--grant net/s);
  assert(!existsSync(join(cwd, "ran")));
  const { source, granted } = await user("GET", "/v1/tools/user/shout");
  assert.deepEqual([granted, (await user("POST", "/v1/tools/run", { source })).result], [["fs"], "HI"]);
  assert.equal(await succeed(["tool", "pack"], { cwd }), "shout.bundle.mjs\n");
  assert.equal(readFileSync(join(cwd, "shout.bundle.mjs"), "utf8"), source);
});

test("a stack points into the source", async () => {
  const path = join(project, "src/index.ts");
  writeFileSync(path, readFileSync(path, "utf8").replace("console.log(", "throw new Error("));
  const { output } = await start(["dev"], { EXCERPTA_USER_TOKEN: author.token }).ended;
  assert(output.includes(`${path}:13`), output);
});

test("a mistake is named, without a stack", async () => {
  const manifest = JSON.parse(readFileSync(join(project, "manifest.json"), "utf8"));
  writeFileSync(
    join(project, "manifest.json"),
    JSON.stringify({ ...manifest, version: "1.0", categories: ["games"] }),
  );
  for (const [args, message] of [
    [["pack"], /manifest.json\/version: .*\nmanifest.json\/categories\/0: /],
    [["new", "../elsewhere"], /manifest.json\/id: /],
    [["publish"], /Set EXCERPTA_PUBLISHING_TOKEN/],
    [["run", "nothing"], /no such plugin/],
    [["run", ID, "--watch"], /go after --/],
  ]) {
    const { status, output } = await start(args).ended;
    assert(status === 1 && message.test(output) && !output.includes("    at "), output);
  }
});

test("the example is packed, published and approved", async () => {
  cpSync(join(sdk, "../../examples", ID), project, { recursive: true });
  const { packages } = JSON.parse(readFileSync(join(sdk, "package-lock.json"), "utf8"));
  npm(
    project,
    "install",
    ...["chokidar", "markdown-it"].map((name) => `${name}@${packages[`node_modules/${name}`].version}`),
  );
  npm(project, "run", "check");
  assert.equal(await succeed(["pack"]), `${ID}-1.0.0.zip\n`);
  const { token } = await author("POST", "/v1/publishing-tokens", { name: "release" });
  assert.match(
    await succeed(["publish", `${ID}-1.0.0.zip`], { EXCERPTA_PUBLISHING_TOKEN: token }),
    /waits for review/,
  );
  assert.match(await succeed(["publish"], { EXCERPTA_PUBLISHING_TOKEN: token }), /was published before/);
  await administrator("POST", `/v1/packages/${ID}/1.0.0/review`, { decision: "approve" });
});

test("the example finds highlights where a reader sees them", async () => {
  const folder = join(home, "Odd");
  mkdirSync(folder);
  const lines = [
    "**Bold** [title](https://example.com)\n===",
    "- x==1 in item\n- ==real one==",
    "==use `a==b` here== and GPT==中文。==后 ==**a** &amp; [[Page|alias]] <b>b</b>==",
    "> ==two\n> lines==\n> ```\n> ==no==\n> ```",
    "    ==no==",
    "https://example.com/?a===&b=Yg== $$ ==no== $$ \\==no\\== <!-- ==no== --> %% ==no== %% `<mark>no</mark>`",
  ];
  writeFileSync(join(folder, "odd.md"), lines.join("\n\n"));
  const user = await signUp();
  await succeed(["dev", folder], { EXCERPTA_USER_TOKEN: user.token });
  const expected = ["a & alias b", "real one", "two\nlines", "use a==b here", "中文。"];
  assert.deepEqual(
    await quotes(user),
    expected.map((quote) => `Bold title|Bold title|${quote}`),
  );
});

test("a reader connects it, agrees to run it, and it follows their files", async (t) => {
  const [reader, { url: EXCERPTA_URL, faults }] = [await signUp(), await proxy(t)];
  const first = start(["run", ID, notes], { EXCERPTA_URL });
  const code = await eventually(() => /[A-Z]{4}-[A-Z]{4}/.exec(first.output));
  await reader("POST", `/v1/device-requests/${code}/approval`, {});
  assert.match((await first.ended).output, /with your own rights.*Add --yes/s);

  faults.push(undefined, undefined, undefined, { status: 200, body: "other bytes" });
  assert.match(
    (await start(["run", ID, "--yes", notes], { EXCERPTA_URL }).ended).output,
    /does not have the SHA-256/,
  );
  assert.deepEqual(await quotes(reader), []);

  await succeed(["run", ID, "--yes", notes], { EXCERPTA_URL });
  assert.deepEqual(await quotes(reader), [
    "Walden|Economy|Simplify",
    "Walden|Economy|Simplify",
    "论语||不亦说乎",
    "论语||学而时习之",
  ]);

  writeFileSync(join(notes, "读书/论语.MD"), Buffer.from("\ufeff==学==", "utf16le"));
  const watching = start(["run", ID, "--", notes, "--watch"], { EXCERPTA_URL });
  await eventually(() => watching.output.includes("save it as UTF-8"));
  renameSync(join(notes, "walden.md"), join(home, "walden.md"));
  writeFileSync(join(notes, "new.md"), "==Two\nlines==");
  await eventually(
    async () => (await quotes(reader)).join() === "new||Two\nlines,论语||不亦说乎,论语||学而时习之",
  );
  writeFileSync(join(notes, "new.md"), "==Two\tlines==\r");
  await eventually(() => watching.output.includes("new.md: 0 new, 1 changed, 0 removed"));
  // Many editors save by renaming.
  for (const word of ["First", "Second", "Third"]) {
    writeFileSync(join(home, "saved"), `==${word}==`);
    renameSync(join(home, "saved"), join(notes, "new.md"));
    await eventually(async () => (await quotes(reader))[0] === `new||${word}`);
  }

  const asReader = { EXCERPTA_USER_TOKEN: reader.token };
  assert.match((await start(["dev", notes], asReader).ended).output, /Uninstall that/);
  await reader("DELETE", `/v1/installations/${ID}`);
  writeFileSync(join(notes, "new.md"), "==Too late==");
  assert.equal((await watching.ended).status, 1);
  assert.match(await succeed(["dev", "--adopt", notes], asReader), /new.md: 1 new, 0 changed, 1 removed/);
});

test("publishing a withdrawn version fails", async () => {
  await author("DELETE", `/v1/packages/${ID}/1.0.0`);
  const { status, output } = await start(["publish"], { EXCERPTA_PUBLISHING_TOKEN: author.token }).ended;
  assert(status === 1 && output.includes("is withdrawn"), output);
});
