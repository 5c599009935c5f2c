import { launchOptions } from "./test/browser.mjs";

export default {
  testDir: "test",
  workers: 2,
  fullyParallel: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions,
    locale: "en-GB",
    timezoneId: "UTC",
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
};
