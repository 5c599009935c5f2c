import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { askForCode, caller, connect, ownPlugin, publish, quotes } from "./site.mjs";

test("an update grants nothing until the user does, and each control holds at once", async ({
  page,
  user,
  site,
}) => {
  const manifest = { id: `shelf.${user.id}`, name: `Shelf ${user.id}`, categories: ["export"] };
  await publish(site.administrator, manifest, { "CHANGELOG.md": "First *light*." });
  await page.goto(`${user.url}/plugins?category=sync&q=${user.id}`);
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await button(page, "Export").click();
  await link(page, manifest.name).click();
  await button(page, "Changelog").click();
  await expect(page.getByText("First light.")).toBeVisible();
  await button(page, "Install").click();
  await button(dialog(page), "Install").click();
  await expect(page.getByText("No sync yet")).toBeVisible();

  const plugin = await connect(user, manifest.id, "Shelf");
  await plugin.replace("book", quotes("Stays"));
  await publish(site.administrator, { ...manifest, version: "2.0.0", permissions: ["materials:read"] });
  await page.reload();
  await expect(page.getByText("Last sync")).toBeVisible();
  await button(page, "Update").click();
  await expect(page.getByText("asks for more than you granted")).toBeVisible();
  expect((await plugin("GET", "/v1/me")).permissions).toEqual([]);
  await page.getByLabel("Read your whole library").check();
  await button(page, "Save").click();
  await expect(page.getByText("asks for more than you granted")).toBeHidden();
  expect((await plugin("GET", "/v1/me")).permissions).toEqual(["materials:read"]);

  await button(page, "Disable").click();
  await button(page, "Enable").waitFor();
  await expect(plugin("GET", "/v1/me")).rejects.toThrow("plugin_disabled");
  await button(page, "Revoke").click();
  await button(dialog(page), "Revoke").click();
  await expect(page.getByText("laptop")).toHaveCount(0);
  await expect(plugin("GET", "/v1/me")).rejects.toThrow("token_invalid");
  await button(page, "Uninstall").click();
  await button(dialog(page), "Uninstall").click();
  await expect(page.getByText("No plugin is installed")).toBeVisible();
  expect((await user("GET", "/v1/excerpts")).total).toBe(1);
});

test("a device's code is approved with a narrower grant, after a question about earlier data", async ({
  page,
  user,
  site,
}) => {
  const id = `device.${user.id}`;
  await (await ownPlugin(user, { id })).replace("book", quotes("Earlier"));
  await user("DELETE", `/v1/installations/${id}`);
  await publish(site.administrator, {
    id,
    name: "Device",
    permissions: ["materials:read", "flashcards:read"],
  });
  const code = await askForCode(user.url, id);

  await page.goto(code.verification_uri);
  await field(page, "The code that the plugin shows").fill("BBBB-BBBB");
  await button(page, "Continue").click();
  await expect(page.getByText("This code is wrong")).toBeVisible();
  await field(page, "The code that the plugin shows").fill(code.user_code.toLowerCase());
  await button(page, "Continue").click();
  await expect(page.getByText("Anyone can claim")).toBeVisible();
  await page.getByLabel("Read your whole library").uncheck();
  await button(page, "Approve").click();
  await button(dialog(page), "Give it the data").click();
  await expect(page.getByText("Connected")).toBeVisible();
  const plugin = caller(user.url, (await code.poll()).access_token);
  expect((await plugin("GET", "/v1/me")).permissions).toEqual(["flashcards:read"]);

  const other = await askForCode(user.url, id);
  await page.goto(other.verification_uri_complete);
  await button(page, "Refuse").click();
  await expect(page.getByText("Refused")).toBeVisible();
  expect(await other.poll()).toMatchObject({ error: "access_denied" });
});
