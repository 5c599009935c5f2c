/** `crypto.randomUUID` is missing from pages that are not on HTTPS. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");
}
