import { useSyncExternalStore } from "react";
import { recall, remember } from "../preferences";

export function applyTheme(): void {
  document.documentElement.dataset.theme = recall("theme") ?? "";
}

export function switchTheme(theme: string): void {
  remember("theme", theme);
  document.documentElement.dataset.theme = theme;
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function subscribe(onChange: () => void): () => void {
  prefersDark.addEventListener("change", onChange);
  return () => prefersDark.removeEventListener("change", onChange);
}

export function useIsDark(): boolean {
  const { theme } = document.documentElement.dataset;
  const isSystemDark = useSyncExternalStore(subscribe, () => prefersDark.matches);
  return theme ? theme === "dark" : isSystemDark;
}
