// What esbuild and QuickJS have, and TypeScript does not know of.

declare function require(name: string): Record<string, unknown>;

interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}

interface Uint8Array {
  toBase64(): string;
}
