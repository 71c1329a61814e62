import { useMemo, useSyncExternalStore } from "react";

// A view's whole state is in the address, after the #, which reaches no server and no proxy's log.

export type Changes = Record<string, string | readonly string[] | null | undefined>;

export interface Route {
  page: string;
  params: URLSearchParams;
}

export function parseRoute(hash: string): Route {
  const [, page = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { page, params: new URLSearchParams(query) };
}

export function href(page: string, changes: Changes = {}, base?: URLSearchParams): string {
  const params = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    params.delete(name);
    for (const each of [value ?? []].flat()) if (each !== "") params.append(name, each);
  }
  const query = params.toString().replaceAll("%3A", ":");
  return `#/${page}${query && "?"}${query}`;
}

/** The present view, with some changes. */
export function here(changes: Changes): string {
  const { page, params } = parseRoute(location.hash);
  return href(page, changes, params);
}

/** With `replace`, the browser's Back button passes over the present view. */
export function go(address: string, replace = false): void {
  if (replace || address === location.hash) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parseRoute(hash), [hash]);
}

export function useParam(name: string, otherwise = ""): string {
  return useRoute().params.get(name) ?? otherwise;
}
