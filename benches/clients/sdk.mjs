// A replace through the SDK, beside JSON.stringify and a bare fetch of the same items.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { connect } from "../../services/sdk/dist/index.js";
import { itemsOf } from "./items.mjs";

const ROUNDS = 9;
const { EXCERPTA_URL: url, EXCERPTA_TOKEN: token } = process.env;
const size = Number(process.argv[2]);

async function bare(key, items) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const body = JSON.stringify({ title: key, items });
  return (await fetch(`${url}/v1/sources/${key}`, { method: "PUT", headers, body })).json();
}

const [plain, gzipping] = [await connect(), await connect({ compress: true })];
const ways = {
  "bare fetch": bare,
  SDK: (key, items) => plain.excerpts.replace({ key, title: key }, items),
  "SDK, compressing": (key, items) => gzipping.excerpts.replace({ key, title: key }, items),
  "SDK, from an iterator": (key, items) => plain.excerpts.replace({ key, title: key }, items.values()),
};
const names = Object.keys(ways).filter((name) => size <= 20_000 || name !== "bare fetch");
const times = Object.fromEntries(names.map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const turn of names.keys()) {
    const [name, key] = [names[(turn + round) % names.length], `node-${round}-${turn}`];
    const items = itemsOf(key, size);
    // For the indexer.
    await setTimeout(100 + size / 40);
    const started = performance.now();
    assert.equal((await ways[name](key, items)).inserted, size);
    times[name].push(performance.now() - started);
  }
}
const median = (name) => times[name].toSorted((a, b) => a - b)[ROUNDS >> 1];
for (const name of names) {
  console.log(
    `${name.padEnd(24)}${median(name).toFixed(1).padStart(9)} ms${(median(name) / median(names[0])).toFixed(2).padStart(7)}`,
  );
}
