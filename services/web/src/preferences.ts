// What this browser remembers. None of it is secret, and the app works where storage is refused.

type Name = "language" | "theme" | "workspace" | "dismissedSyncs";

export function recall(name: Name): string | undefined {
  try {
    return localStorage.getItem(name) || undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: Name, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {}
}
