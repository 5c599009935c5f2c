import { button, dialog, expect, field, link, test } from "./fixtures.mjs";
import { ownPlugin, PASSWORD, quotes } from "./site.mjs";

test("an invited viewer reads but is offered no change, until an owner removes them", async ({
  page,
  user,
  browser,
}) => {
  await (await ownPlugin(user)).replace("book", quotes("Shared"));
  await page.goto(`${user.url}/settings/members`);
  await button(page, "Invite someone").click();
  await button(page, "Make a link").click();
  const invitation = await dialog(page).locator("pre").textContent();

  const guest = await (await browser.newContext()).newPage();
  await guest.goto(invitation);
  await expect(guest.getByText("Your role: Viewer")).toBeVisible();
  await field(guest, "Email").fill(`guest.${user.email}`);
  await field(guest, "Password").fill(PASSWORD);
  await button(guest, "Create account").click();
  await link(guest, "Actions and details").click();
  await expect(dialog(guest)).toContainText("No note or flashcard cites it");
  await expect(dialog(guest).getByRole("button")).toHaveCount(1);
  const shared = guest.url();
  await guest.goto(invitation);
  await expect(guest.getByText("This link cannot be used")).toBeVisible();
  await guest.goto(`${user.url}/w/${user.workspace}/notes/new`);
  await expect(guest.getByText("This is not open to you")).toBeVisible();

  await page.reload();
  await button(page, "Remove").click();
  await button(dialog(page), "Remove").click();
  await link(page, "Audit log").click();
  await expect(page.getByRole("listitem").first()).toContainText(`Member removedguest.${user.email}`);
  await expect(guest.getByText("You are no longer a member")).toBeVisible();
  await guest.goto(shared);
  await link(guest, "Go to my workspace").click();
  await expect(link(guest, "Browse plugins")).toBeVisible();
  await guest.context().close();
});

test("a member joins, switches and leaves, and each tab keeps to its workspace", async ({
  page,
  user,
  site,
  context,
}) => {
  const host = await site.signUp({ name: "Book club" });
  await page.goto((await host("POST", "/v1/invitations", { role: "editor" })).url);
  await button(page, `Join as ${user.email}`).click();
  await link(page, "Notes").click();
  await link(page, "New note").click();
  await field(page, "Title").fill("For the club");

  const other = await context.newPage();
  await other.goto(user.url);
  await button(other, "Book club").click();
  await other.getByRole("link", { name: user.email.split("@")[0] }).click();
  await expect(other).toHaveURL(`${user.url}/w/${user.workspace}/`);

  await button(page, "Save").click();
  await link(page, "Edit").waitFor();
  expect((await host("GET", "/v1/notes")).items).toHaveLength(1);
  expect((await user("GET", "/v1/notes")).items).toHaveLength(0);
  await page.goto(`${user.url}/w/${host.workspace}/settings/workspace`);
  await button(page, "Leave…").click();
  await button(dialog(page), "Leave").click();
  await expect(page).toHaveURL(`${user.url}/w/${user.workspace}/`);
});

test("an account is deleted only with its password", async ({ page, user }) => {
  await page.goto(`${user.url}/settings`);
  await button(page, "Delete account…").click();
  await page.keyboard.type("a wrong guess\n");
  await expect(page.getByRole("alert")).toHaveText("That is not your current password.");
  await field(dialog(page), "Password").fill(PASSWORD);
  await button(page, "Delete for good").click();
  await expect(button(page, "Sign in")).toBeVisible();
  await expect(user("GET", "/v1/me")).rejects.toThrow("token_invalid");
});
