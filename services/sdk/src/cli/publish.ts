import { readFile } from "node:fs/promises";
import type { Address } from "../address.js";
import { Transport } from "../transport.js";
import { Failure, required, service } from "./failure.js";
import { pack } from "./pack.js";

export async function publish(file: string | undefined, address: Address): Promise<void> {
  const token = required("EXCERPTA_PUBLISHING_TOKEN", "a token from POST /v1/publishing-tokens");
  const transport = new Transport({ ...service(address), token });
  const zip = await readFile(file ?? (await pack())).catch((error: Error) => {
    throw new Failure(error.message);
  });
  const options = {
    body: "",
    bodySerializer: () => zip,
    headers: { "Content-Type": "application/octet-stream" },
  };
  const { data, response } = await transport.answer(() => transport.client.POST("/v1/packages", options));
  if (data.status === "rejected" || data.status === "withdrawn") {
    throw new Failure(
      `${data.pluginId} ${data.version} was published before, and is ${data.status}. Raise the version.`,
    );
  }
  const outcome =
    response.status === 201 ? "waits for review" : `was published before, and is ${data.status}`;
  console.log(`${data.pluginId} ${data.version} ${outcome}.\nSHA-256 ${data.sha256}`);
}
