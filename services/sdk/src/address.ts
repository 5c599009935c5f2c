export interface Address {
  /** The service. In Node the default is `EXCERPTA_URL`. */
  url?: string;
  /** Send the token over plain HTTP to another machine, where anyone between can read it. */
  allowInsecure?: boolean;
}

export function setting(name: string): string | undefined {
  return globalThis.process?.env?.[name] || undefined;
}

export function isLoopback(url: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Gives it without a slash at its end. */
export function checkedUrl({ url = setting("EXCERPTA_URL"), allowInsecure }: Address): string {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new TypeError(
      "Give the service's address as `url` or EXCERPTA_URL, such as https://excerpta.example.com",
    );
  }
  if (/^http:/i.test(url) && !isLoopback(url) && !allowInsecure) {
    throw new TypeError(`${url} would carry the token in clear. Use https.`);
  }
  return url.replace(/\/+$/, "");
}

/** URL parsers swallow these, so the call would go to another route. */
export function pathPart(name: string, value: string): string {
  if (typeof value !== "string" || ["", ".", ".."].includes(value)) {
    throw new TypeError(`${name} must be a string other than "", "." and ".."`);
  }
  if (/\p{Surrogate}/u.test(value)) throw new TypeError(`${name} must not hold half of a surrogate pair`);
  return value;
}
