import { checkedUrl } from "./address.js";
import { AuthorizationError } from "./errors.js";
import { sleep, Transport, type TransportOptions } from "./transport.js";

const GRANT_TYPE = "urn:ietf:params:oauth:grant-type:device_code";
const SLOW_DOWN_SECONDS = 5;

export interface DeviceCode {
  userCode: string;
  /** The page where the user approves it, with the code filled in. */
  url: string;
}

export interface AuthorizeOptions extends TransportOptions {
  pluginId: string;
  /** Names the token in the user's list, such as `laptop`. */
  deviceName?: string;
  /** Shows the user the code. The default prints it. */
  onCode?: (code: DeviceCode) => void;
  signal?: AbortSignal;
}

interface Refusal {
  error: string;
  error_description: string;
}

interface Started {
  device_code: string;
  user_code: string;
  verification_uri_complete: string;
  interval: number;
}

/** Gets a token by the device flow, once the user has approved a code. Keep it for the next time. */
export async function authorize(options: AuthorizeOptions): Promise<string> {
  const { pluginId, deviceName = "", onCode = print, signal, fetch: send = fetch } = options;
  const transport = new Transport(options);

  /** A 400 is an answer in this protocol. */
  function post<T>(path: string, fields: Record<string, string>): Promise<T | Refusal> {
    return transport.data(async () => {
      const body = new URLSearchParams({ client_id: pluginId, ...fields });
      const response = await send(checkedUrl(options) + path, { method: "POST", body, redirect: "manual" });
      const json = await response.json().catch(() => undefined);
      return json?.error ? { data: json, response: new Response() } : { data: json, error: json, response };
    });
  }

  const started = await post<Started>("/oauth/device_authorization", { device_name: deviceName });
  if ("error" in started) throw refusal(started);
  onCode({ userCode: started.user_code, url: started.verification_uri_complete });
  for (let seconds = started.interval; ; ) {
    await sleep(seconds * 1000, signal);
    const answer = await post<{ access_token: string }>("/oauth/token", {
      grant_type: GRANT_TYPE,
      device_code: started.device_code,
    });
    if (!("error" in answer)) return answer.access_token;
    if (answer.error === "slow_down") seconds += SLOW_DOWN_SECONDS;
    else if (answer.error !== "authorization_pending") throw refusal(answer);
  }
}

function refusal({ error, error_description }: Refusal): AuthorizationError {
  return new AuthorizationError({ code: error, detail: error_description, status: 400 });
}

function print({ userCode, url }: DeviceCode): void {
  console.log(`To connect, approve the code ${userCode} at ${url}`);
}
