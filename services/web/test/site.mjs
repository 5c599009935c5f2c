// The real binary on a scratch folder, and its API as users and plugins call it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { strToU8, zipSync } from "fflate";

const BINARY =
  process.env.EXCERPTA_BINARY ?? fileURLToPath(new URL("../../../target/release/excerpta", import.meta.url));
export const PASSWORD = "four plain words together";

export function caller(url, token, headers = {}) {
  const call = async (method, path, body) => {
    const response = await fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, ...headers },
      body: body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const text = await response.text();
    assert(response.ok, text);
    return text && JSON.parse(text);
  };
  return Object.assign(call, { url, token });
}

export async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  return { address, url: `http://${address}`, stop: () => server.close().closeAllConnections() };
}

export async function startSite(...flags) {
  // Not TMPDIR, which is often closed to the user that root runs Postgres as.
  const folder = await mkdtemp("/tmp/excerpta-web-");
  const service = spawn(
    BINARY,
    ["serve", "--listen", "127.0.0.1:0", "--data-dir", folder, "--log", "error", ...flags],
    {
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  let link;
  for await (const line of createInterface(service.stdout)) {
    link = /^ +(http\S+)$/.exec(line)?.[1];
    if (link) break;
  }
  assert(link, `${BINARY} did not start`);
  service.stdout.resume();
  const url = new URL(link).origin;
  return {
    url,
    link,
    invitation: new URL(link).searchParams.get("invitation"),
    async signUp(fields) {
      const account = { email: `${randomUUID()}@example.com`, password: PASSWORD, ...fields };
      const { token, user, workspace } = await caller(url)("POST", "/v1/accounts", account);
      return Object.assign(caller(url, token), { id: user.id, email: user.email, workspace: workspace.id });
    },
    async stop() {
      service.kill();
      await once(service, "exit");
      await rm(folder, { recursive: true });
    },
  };
}

/** A token of a plugin that is installed, and registered as a provider. */
export async function connect(owner, id, label, openUrl) {
  const { token } = await owner("POST", `/v1/installations/${id}/tokens`, { name: "laptop" });
  const plugin = caller(owner.url, token);
  await plugin("PUT", "/v1/provider", { label, openUrl });
  const replace = (key, items, details) =>
    plugin("PUT", `/v1/sources/${encodeURIComponent(key)}`, { title: key, ...details, items });
  return Object.assign(plugin, { replace });
}

export async function ownPlugin(owner, { id = "reader", name = "Reader", permissions = [], openUrl } = {}) {
  await owner("POST", "/v1/installations", { manifest: { id, name, version: "1.0.0", permissions } });
  return connect(owner, id, name, openUrl);
}

export const quotes = (...texts) => texts.map((quote) => ({ externalId: quote.slice(0, 100), quote }));

export function packageOf(manifest, files = {}) {
  const all = {
    "manifest.json": JSON.stringify({ version: "1.0.0", description: "A plugin.", ...manifest }),
    "README.md": `# ${manifest.name}`,
    ...files,
  };
  return zipSync(Object.fromEntries(Object.entries(all).map(([name, text]) => [name, strToU8(text)])));
}

export async function publish(administrator, manifest, files) {
  const { pluginId, version } = await administrator("POST", "/v1/packages", packageOf(manifest, files));
  await administrator("POST", `/v1/packages/${pluginId}/${version}/review`, { decision: "approve" });
}

export async function askForCode(url, pluginId) {
  const metadata = await (await fetch(`${url}/.well-known/oauth-authorization-server`)).json();
  const post = async (endpoint, fields) =>
    (
      await fetch(endpoint, { method: "POST", body: new URLSearchParams({ client_id: pluginId, ...fields }) })
    ).json();
  const request = await post(metadata.device_authorization_endpoint, { device_name: "laptop" });
  const grant = {
    grant_type: "urn:ietf:params:oauth:grant-type:device_code",
    device_code: request.device_code,
  };
  return { ...request, poll: () => post(metadata.token_endpoint, grant) };
}
