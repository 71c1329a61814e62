import { ApiError, ask, type Call } from "../api/http.ts";
import { setSession, viewAs } from "../api/session.ts";
import { go } from "../lib/route.ts";
import { stored } from "../lib/store.ts";
import { cut } from "../lib/text.ts";

const departure = stored("sessionStorage", "departure");

interface Departure {
  url: string;
  state: string;
  verifier: string;
  /** The view to come back to. */
  hash: string;
}

async function begin(path: string, call: Call, hash: string): Promise<void> {
  const { key } = await ask<{ key: string }>(path, { method: "POST", token: null, ...call });
  setSession(key);
  go(hash.startsWith("#/") && !hash.startsWith("#/sign-in") ? hash : "#/explore", true);
}

export function signInByToken(token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error("A token has no spaces. Copy it again, whole and alone.");
  return begin("session", { token }, location.hash);
}

export function signInByLink(link: string): Promise<void> {
  return begin("sign-in", { body: { link } }, "");
}

export async function leaveForProvider(): Promise<void> {
  const next = await ask<Omit<Departure, "hash">>("sign-in/oidc", { method: "POST", token: null });
  departure.set(JSON.stringify({ ...next, hash: location.hash }));
  location.assign(next.url);
}

export function isBackFromProvider(): boolean {
  return new URLSearchParams(location.search).has("state");
}

export async function returnFromProvider(): Promise<void> {
  const answer = new URLSearchParams(location.search);
  const left = JSON.parse(departure.get() ?? "null") as Departure | null;
  departure.set(null);
  history.replaceState(null, "", `${location.pathname}#/sign-in`);
  const refuse = (message: string) =>
    new ApiError({ code: "UNAUTHENTICATED", message, hint: "sign in again" });
  if (!left || left.state !== answer.get("state")) throw refuse("this sign-in did not begin in this tab");
  const code = answer.get("code");
  if (code === null) {
    const cause = answer.get("error_description") ?? answer.get("error") ?? "no reason";
    throw refuse(`the identity provider refused: ${cut(cause, 300)}`);
  }
  await begin("sign-in", { body: { code, verifier: left.verifier } }, left.hash);
}

export async function signOut(): Promise<void> {
  viewAs(null);
  try {
    await ask("session", { method: "DELETE" });
  } finally {
    // Without its key the session is of no use, even if the server never heard.
    setSession(null);
    go("#/", true);
  }
}
