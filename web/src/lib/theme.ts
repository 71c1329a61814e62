import { useSyncExternalStore } from "react";
import { stored, useStored } from "./store.ts";

export type Theme = "light" | "dark";

const chosen = stored("localStorage", "theme");
const system = matchMedia("(prefers-color-scheme: dark)");

function watchSystem(listener: () => void): () => void {
  system.addEventListener("change", listener);
  return () => system.removeEventListener("change", listener);
}

export function useTheme(): Theme {
  const dark = useSyncExternalStore(watchSystem, () => system.matches);
  return (useStored(chosen) ?? (dark ? "dark" : "light")) === "dark" ? "dark" : "light";
}

/** Choosing the system's own theme goes back to following the system. */
export function chooseTheme(theme: Theme): void {
  chosen.set(system.matches === (theme === "dark") ? null : theme);
}
