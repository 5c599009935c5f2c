import { hostname } from "node:os";
import { createInterface } from "node:readline/promises";
import { unzipSync } from "fflate";
import type { Address } from "../address.js";
import { authorize } from "../device.js";
import { Transport } from "../transport.js";
import { Failure, service } from "./failure.js";
import { host } from "./host.js";
import { MAIN, parseManifest } from "./manifest.js";
import { Remembered, sha256 } from "./remembered.js";

/** Runs the version that the workspace has installed, which is known only once the plugin is connected. */
export async function run(
  pluginId: string,
  address: Address,
  args: string[],
  isAgreed: boolean,
): Promise<void> {
  const where = service(address);
  const [catalog, remembered] = [new Transport(where), new Remembered(where, pluginId)];
  const { client } = catalog;
  const { versions } = await catalog.data(() =>
    client.GET("/v1/catalog/{pluginId}", { params: { path: { pluginId } } }),
  );
  const { token, installation } = await remembered.connect(() =>
    authorize({ ...where, pluginId, deviceName: hostname() }),
  );

  const { version, update } = installation;
  if (installation.origin === "own") {
    throw new Failure(
      `Your ${pluginId} is installed from your own manifest, so the catalog's code is not it.`,
    );
  }
  const listed = versions.find((candidate) => candidate.version === version);
  if (!listed)
    throw new Failure(`${pluginId} ${version} was withdrawn. Change its version in your workspace.`);
  const download = () =>
    client.GET("/v1/catalog/{pluginId}/{version}/download", {
      params: { path: { pluginId, version } },
      parseAs: "arrayBuffer",
    });
  const zip = new Uint8Array(await catalog.data(download));
  if (sha256(zip) !== listed.sha256)
    throw new Failure("The download does not have the SHA-256 that the catalog gives. Nothing was run.");

  if (update) console.log(`Version ${update} is in the catalog. Your workspace has ${version}.`);
  if ((await remembered.read()).agreedSha256 !== listed.sha256) {
    console.log(
      `${pluginId} ${version} (SHA-256 ${listed.sha256}) will run on this machine with your own rights: it can read ` +
        "and change your files and use the network. Its permissions limit only what it can do in Excerpta.",
    );
    if (!isAgreed) await ask();
    await remembered.keep({ agreedSha256: listed.sha256 });
  }
  const files = unpack(zip);
  const manifest = Object.entries(files).find(([name]) => name.toLowerCase() === "manifest.json")?.[1];
  await host(files, parseManifest(manifest ?? new Uint8Array()).main ?? MAIN, { ...where, token, args });
}

async function ask(): Promise<void> {
  if (!process.stdin.isTTY) throw new Failure("Add --yes to agree to that.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question("Run it? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure("Nothing was run.");
}

/** The files in the folder of the topmost manifest. */
function unpack(zip: Uint8Array): Record<string, Uint8Array> {
  const files = Object.entries(unzipSync(zip)).map(
    ([name, bytes]) => [name.replaceAll("\\", "/"), bytes] as const,
  );
  const tops = files.flatMap(([name]) => /^(|.*\/)manifest\.json$/i.exec(name)?.[1] ?? []);
  const [top = ""] = tops.sort((a, b) => a.length - b.length);
  const own = files.filter(([name]) => name.startsWith(top) && !name.endsWith("/"));
  return Object.fromEntries(own.map(([name, bytes]) => [name.slice(top.length), bytes]));
}
