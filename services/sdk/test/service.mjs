// The demo that `scripts/test-clients` serves, as its users.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

export const url = process.env.EXCERPTA_URL;

function caller(token) {
  const call = async (method, path, body) => {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert(response.ok, text);
    return text && JSON.parse(text);
  };
  return Object.assign(call, { token });
}

export const administrator = caller(process.env.EXCERPTA_USER_TOKEN);

export async function signUp() {
  const account = { email: `${randomUUID()}@example.com`, password: randomUUID() };
  return caller((await caller()("POST", "/v1/accounts", account)).token);
}

/** A new user, and a token of their plugin `reader`. */
export async function installed(permissions = []) {
  const user = await signUp();
  await user("POST", "/v1/installations", {
    manifest: { id: "reader", name: "Reader", version: "1.0.0", permissions },
  });
  return { user, ...(await user("POST", "/v1/installations/reader/tokens", { name: "test" })) };
}

/** Stands before the service, a server that can lose an answer or give one of its own: see `faults`. */
export async function proxy(test) {
  const [faults, seen] = [[], []];
  const server = createServer(async (request, response) => {
    const [{ method, headers }, body, fault] = [request, await buffer(request), faults.shift()];
    seen.push({ method, path: request.url, headers, at: performance.now() });
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    const answer = await fetch(url + request.url, { method, headers, body: body.length ? body : undefined });
    if (fault === "lose the answer") return response.destroy();
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.bytes());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, faults, seen };
}

export async function eventually(probe) {
  for (let tries = 0; tries < 600; tries++) {
    const found = await probe();
    if (found) return found;
    await setTimeout(50);
  }
  assert.fail(`gave up waiting for ${probe}`);
}
