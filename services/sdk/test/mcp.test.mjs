// A plugin's tools, as the official MCP client calls them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { connect } from "../dist/index.js";
import { eventually, installed, url } from "./service.mjs";

const inputSchema = { type: "object", properties: { word: { type: "string" } } };
const tool = (name, execute) => ({ name, description: name, inputSchema, execute });

async function stage(t, options) {
  const { user, token } = await installed();
  const warnings = [];
  const context = await connect({ url, token, onWarning: (warning) => warnings.push(warning) });
  const issued = await user("POST", "/v1/mcp-tokens", { name: "test", mayWrite: true });
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${issued.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  t.after(() => Promise.all([context.close(), client.close()]));
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return isError ? { error: content[0].text } : content[0].text;
  };
  const names = async () =>
    (await client.listTools()).tools.map(({ name }) => name).filter((name) => name.includes("__"));
  return { user, token, context, call, names, warnings };
}

for (const mode of ["legacy", "auto"]) {
  test(`the official client searches and calls a plugin's tool (${mode})`, async (t) => {
    const { context, call, names } = await stage(t, { versionNegotiation: { mode } });
    context.excerpts.register({ label: "Reader" });
    await context.excerpts.replace({ key: "论语" }, [{ externalId: "1", quote: "学而时习之" }]);
    assert.equal(JSON.parse(await call("search_excerpts", { query: "时习" })).hits[0].quote, "学而时习之");

    const tools = [tool("define", ({ word }) => ({ content: `${word}: to learn` }))];
    const group = await context.mcp.register({ id: "words", name: "Words", tools });
    assert.equal(await call("words__define", { word: "学" }), "学: to learn");
    await group.dispose();
    assert.deepEqual(await names(), []);
  });
}

test("a tool that throws, or gives megabytes or nothing, is an error result", async (t) => {
  const { context, call } = await stage(t);
  const tools = [
    tool("throws", () => Promise.reject(new Error("no dictionary"))),
    tool("floods", () => ({ content: "x".repeat(5 << 20) })),
    tool("forgets", () => {}),
    tool("counts", () => ({ content: "", render: { version: 1, data: 1n } })),
  ];
  await context.mcp.register({ id: "bad", name: "Bad", tools });
  for (const [name, cause] of Object.entries({
    throws: /no dictionary/,
    floods: /too large/,
    forgets: /content/,
    counts: /BigInt/,
  })) {
    assert.match((await call(`bad__${name}`)).error, cause);
  }
  const twice = context.mcp.register({ id: "twice", name: "Twice", tools: [tools[0], tools[0]] });
  await assert.rejects(twice, { name: "ValidationError", message: /tools\/1\/name/ });
});

for (const path of ["/v1/tool-groups/reader~words/tools/hang", "/v1/installations/reader"]) {
  test(`a call's signal fires when ${path} is switched off`, async (t) => {
    const { user, context, call } = await stage(t);
    let seen;
    const hang = tool("hang", async (_, { signal }) => {
      seen = signal;
      await once(signal, "abort");
      return { content: "too late" };
    });
    await context.mcp.register({ id: "words", name: "Words", tools: [hang] });
    const outcome = call("words__hang");
    await eventually(() => seen);
    await user("PATCH", path, { enabled: false });
    assert((await outcome).error);
    await eventually(() => seen.aborted);
  });
}

test("a second process takes a group over, and the first leaves it alone", async (t) => {
  const { token, context, call, names, warnings } = await stage(t);
  const offer = (by, content) =>
    by.mcp.register({ id: "words", name: "Words", tools: [tool("who", () => ({ content }))] });
  await offer(context, "first");
  const second = await connect({ url, token });
  await offer(second, "second");
  await eventually(() => warnings.length);
  await context.close();
  assert.equal(await call("words__who"), "second");
  await second.close();
  assert.deepEqual(await names(), []);
});

test("a stdio server runs with no shell and no token, and is started again when it dies", async (t) => {
  const { user, context, call, names, warnings } = await stage(t);
  const folder = mkdtempSync(join(tmpdir(), "excerpta-stdio-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const args = [fileURLToPath(new URL("stdio-server.mjs", import.meta.url)), "$HOME; echo"];
  const transport = { type: "stdio", command: process.execPath, args, env: { KEY: "1" } };
  const group = await context.mcp.register({ id: "local", name: "Local", transport });
  assert.deepEqual(await names(), ["local__describe", "local__crash", "local__hang"]);
  assert.match(warnings[0], /left out/);
  const first = JSON.parse(await call("local__describe"));
  assert.deepEqual(
    [first.args, first.env.KEY, first.env.EXCERPTA_USER_TOKEN],
    [["$HOME; echo"], "1", undefined],
  );

  const file = join(folder, "state");
  const hanging = call("local__hang", { file });
  await eventually(() => existsSync(file));
  await user("PATCH", "/v1/tool-groups/reader~local/tools/hang", { enabled: false });
  await hanging;
  await eventually(() => readFileSync(file, "utf8") === "cancelled");

  assert((await call("local__crash")).error);
  await eventually(async () => (await names()).length);
  const { pid } = JSON.parse(await call("local__describe"));
  assert.notEqual(pid, first.pid);
  await group.dispose();
  await eventually(() => !existsSync(`/proc/${pid}`));
  const missing = { type: "stdio", command: join(folder, "missing") };
  await assert.rejects(
    context.mcp.register({ id: "local", name: "Local", transport: missing }),
    /cannot run/,
  );
});
