import type { Address } from "../address.js";
import { Transport } from "../transport.js";
import { Failure, required, service } from "./failure.js";
import { host } from "./host.js";
import { MAIN, readManifest } from "./manifest.js";
import { bundle, bundleRenderer } from "./pack.js";
import { Remembered } from "./remembered.js";

/** Installs the manifest as the author's own plugin, with all that it asks for, and runs the source. */
export async function develop(address: Address, args: string[], adopt: boolean): Promise<void> {
  const manifest = await readManifest();
  const [code, where] = [await bundle(manifest, { withSourceMap: true }), service(address)];
  const user = new Transport({ ...where, token: required("EXCERPTA_USER_TOKEN", "your token as a user") });
  const { client } = user;
  const params = { path: { pluginId: manifest.id } };

  const installed = await user.all((cursor) =>
    client.GET("/v1/installations", { params: { query: { cursor } } }),
  );
  const origin = installed.find(({ pluginId }) => pluginId === manifest.id)?.origin;
  if (origin === "catalog") {
    throw new Failure(
      `Your workspace has ${manifest.id} from the catalog. Uninstall that, and run \`dev --adopt\`.`,
    );
  }
  if (origin) {
    const change = { manifest, permissions: manifest.permissions ?? [] };
    await user.send(change, (body) => client.PATCH("/v1/installations/{pluginId}", { params, ...body }));
  } else {
    await user.send({ manifest, adopt }, (body) => client.POST("/v1/installations", body));
  }
  if (manifest.renderer) {
    const source = await bundleRenderer(manifest.renderer);
    await user.send({ source }, (body) =>
      client.PUT("/v1/installations/{pluginId}/renderer", { params, ...body }),
    );
  }
  const { workspace } = await user.data(() => client.GET("/v1/me"));
  const { token } = await new Remembered(where, `${manifest.id} in ${workspace.id}`).connect(async () => {
    const issued = await user.send({ name: "development" }, (body) =>
      client.POST("/v1/installations/{pluginId}/tokens", { params, ...body }),
    );
    return issued.token;
  });
  process.setSourceMapsEnabled(true);
  await host({ [MAIN]: code }, MAIN, { ...where, token, args });
}
