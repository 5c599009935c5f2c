import { recall, remember } from "../preferences";

export function applyTheme(): void {
  document.documentElement.dataset.theme = recall("theme") ?? "";
}

export function switchTheme(theme: string): void {
  remember("theme", theme);
  document.documentElement.dataset.theme = theme;
}
