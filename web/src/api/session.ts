import { stored } from "../lib/store.ts";

/** One half of a session. The other is a cookie that no script can read. */
export const sessionKey = stored("localStorage", "session");
/** These two hold for one tab. */
export const viewedPrincipal = stored("sessionStorage", "view as");
export const chosenWorkgroup = stored("sessionStorage", "workgroup");
/** The last SQL that was typed in this tab. Any other that the address brings came from a link. */
export const typedSql = stored("sessionStorage", "typed");

export function setSession(key: string | null): void {
  typedSql.set(null);
  viewedPrincipal.set(null);
  chosenWorkgroup.set(null);
  sessionKey.set(key);
}

export function viewAs(principal: string | null): void {
  chosenWorkgroup.set(null);
  viewedPrincipal.set(principal);
}

export function workgroup(): string | undefined {
  return chosenWorkgroup.get() ?? undefined;
}
