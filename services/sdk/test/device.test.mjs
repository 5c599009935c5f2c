import assert from "node:assert/strict";
import { test } from "node:test";
import * as oauth from "openid-client";
import { authorize, connect } from "../dist/index.js";
import { installed, url } from "./service.mjs";

test("a stock OAuth client discovers the device flow and gets a token", async () => {
  const { user } = await installed(["materials:read"]);
  const options = { algorithm: "oauth2", execute: [oauth.allowInsecureRequests] };
  const server = await oauth.discovery(new URL(url), "reader", undefined, oauth.None(), options);
  const started = await oauth.initiateDeviceAuthorization(server, {});
  const polling = oauth.pollDeviceAuthorizationGrant(server, started);
  setTimeout(() => user("POST", `/v1/device-requests/${started.user_code}/approval`, {}), 2500);

  const { access_token: token, scope } = await polling;
  assert.deepEqual([scope, (await connect({ token })).pluginId], ["materials:read", "reader"]);
});

test("the SDK tells of a refusal", async () => {
  const { user } = await installed();
  const onCode = ({ userCode }) => user("DELETE", `/v1/device-requests/${userCode}`);
  await assert.rejects(authorize({ pluginId: "reader", onCode }), {
    name: "AuthorizationError",
    code: "access_denied",
  });
});
