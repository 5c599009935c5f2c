import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export { chromium } from "@playwright/test";

const onPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

/** For the system's own browser, or the one that CHROMIUM names. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? onPath,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};

export async function signIn(context, user) {
  await context.addCookies([
    { name: "excerpta", value: user.token, url: user.url, httpOnly: true, sameSite: "Strict" },
  ]);
}
