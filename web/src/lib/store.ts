import { useSyncExternalStore } from "react";

export interface Stored {
  get: () => string | null;
  set: (value: string | null) => void;
  subscribe: (listener: () => void) => () => void;
}

/** One text that the browser keeps. Several consoles may share an origin, each under a path of its own. */
export function stored(storage: "localStorage" | "sessionStorage", name: string): Stored {
  const listeners = new Set<() => void>();
  const key = () => `tarn:${location.pathname}:${name}`;
  return {
    get: () => window[storage].getItem(key()),
    set(value) {
      if (value === null) window[storage].removeItem(key());
      else window[storage].setItem(key(), value);
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      addEventListener("storage", listener);
      return () => {
        listeners.delete(listener);
        removeEventListener("storage", listener);
      };
    },
  };
}

export function useStored(value: Stored): string | null {
  return useSyncExternalStore(value.subscribe, value.get);
}
