import { hostname } from "node:os";
import { posix } from "node:path";
import { createInterface } from "node:readline/promises";
import { unzipSync } from "fflate";
import type { Address } from "../address.js";
import { authorize } from "../device.js";
import { Transport } from "../transport.js";
import type { Schemas } from "../types.js";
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
  // An unknown id is told of before the user is asked to approve anything.
  await catalog.data(() => client.GET("/v1/catalog/{pluginId}", { params: { path: { pluginId } } }));
  const { token, installation } = await remembered.connect(() =>
    authorize({ ...where, pluginId, deviceName: hostname() }),
  );

  const { version, update, pendingPermissions } = installation;
  if (installation.origin === "own") {
    throw new Failure(
      `Your ${pluginId} is installed from your own manifest, so the catalog's code is not it.`,
    );
  }
  if (installation.withdrawn)
    throw new Failure(`${pluginId} ${version} was withdrawn. Change its version in your workspace.`);
  const params = { path: { pluginId, version } };
  const listed = await catalog.data(() => client.GET("/v1/catalog/{pluginId}/{version}", { params }));
  const download = () =>
    client.GET("/v1/catalog/{pluginId}/{version}/download", { params, parseAs: "arrayBuffer" });
  const zip = new Uint8Array(await catalog.data(download));
  if (sha256(zip) !== listed.sha256)
    throw new Failure("The download does not have the SHA-256 that the catalog gives. Nothing was run.");

  if (update) console.log(`Version ${update} is in the catalog. Your workspace has ${version}.`);
  if (pendingPermissions.length > 0)
    console.log(`It asks for more than it was granted: ${pendingPermissions.join(", ")}.`);
  if ((await remembered.read()).agreedSha256 !== listed.sha256) {
    console.log(
      `${pluginId} ${version} (SHA-256 ${listed.sha256}) will run on this machine with your own rights: it can read ` +
        "and change your files and use the network. Its permissions limit only what it can do in Excerpta.",
    );
    if (!isAgreed) await ask();
    await remembered.keep({ agreedSha256: listed.sha256 });
  }
  const files = unpack(zip, listed.files);
  const manifest = Object.entries(files).find(([name]) => name.toLowerCase() === "manifest.json")?.[1];
  const { main = MAIN } = parseManifest(manifest ?? new Uint8Array());
  await host(files, posix.normalize(String(main)), { ...where, token, args });
}

async function ask(): Promise<void> {
  if (!process.stdin.isTTY) throw new Failure("Add --yes to agree to that.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question("Run it? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure("Nothing was run.");
}

/** Takes the files that the service found, by their hashes, so that no other reading of the ZIP can run. */
function unpack(zip: Uint8Array, listed: Schemas["PackageFile"][]): Record<string, Uint8Array> {
  try {
    const byHash = new Map(Object.values(unzipSync(zip)).map((bytes) => [sha256(bytes), bytes]));
    const fileOf = ({ path, sha256 }: Schemas["PackageFile"]): [string, Uint8Array] => {
      const bytes = byHash.get(sha256);
      if (!bytes) throw new Error(`${path} is not in it`);
      return [path, bytes];
    };
    return Object.fromEntries(listed.map(fileOf));
  } catch (error) {
    throw new Failure(`The package cannot be unpacked: ${(error as Error).message}.`);
  }
}
