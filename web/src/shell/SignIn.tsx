import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useAsk } from "../api/run.ts";
import { sessionKey } from "../api/session.ts";
import { go, useParam } from "../lib/route.ts";
import { useStored } from "../lib/store.ts";
import logo from "../logo.svg";
import { textIn } from "../ui/overlays.tsx";
import { Loading, Problem } from "../ui/States.tsx";
import {
  isBackFromProvider,
  leaveForProvider,
  returnFromProvider,
  signInByLink,
  signInByToken,
} from "./signing.ts";

export function SignIn() {
  const link = useParam("link");
  const signedIn = useStored(sessionKey) !== null;
  const ways = useAsk<{ oidc: boolean }>("sign-in", { token: null });
  const {
    mutate: attempt,
    isPending,
    error,
  } = useMutation({ mutationFn: (step: () => Promise<void>) => step() });

  const tried = useRef("");
  useEffect(() => {
    document.title = "Sign in · Tarn";
    const proof = isBackFromProvider() ? location.search : signedIn ? "" : link;
    if (!proof || tried.current === proof) return;
    tried.current = proof;
    attempt(isBackFromProvider() ? returnFromProvider : () => signInByLink(link));
  }, [attempt, link, signedIn]);

  return (
    <main className="sign-in">
      <div className="card stack">
        <div className="brand">
          <img src={logo} alt="" />
          <h1>Sign in to Tarn</h1>
        </div>
        {isPending && <Loading>Signing in…</Loading>}
        {error && <Problem error={error} />}
        {signedIn ? (
          <>
            {/* Someone else's link must not quietly make this browser work under their name. */}
            <p>
              You are signed in already.
              {link && " This link would sign you in anew, perhaps as someone else."}
            </p>
            {link && <button onClick={() => attempt(() => signInByLink(link))}>Use the link</button>}
            <button className="primary" onClick={() => go("#/explore", true)}>
              Stay as I am
            </button>
          </>
        ) : (
          <>
            {ways.data?.oidc && (
              <button className="primary" onClick={() => attempt(leaveForProvider)}>
                Sign in with your identity provider
              </button>
            )}
            <form
              className="stack"
              onSubmit={(event) => {
                event.preventDefault();
                const token = textIn(new FormData(event.currentTarget), "token");
                attempt(() => signInByToken(token));
              }}
            >
              <label className="field">
                Token
                <input
                  name="token"
                  type="password"
                  required
                  autoComplete="off"
                  autoFocus
                  placeholder="tarn_…"
                />
              </label>
              <button className={ways.data?.oidc ? undefined : "primary"}>Sign in</button>
            </form>
            <p className="faint">
              An administrator makes a token with <code>tarn token create NAME</code>, or a one-time link with{" "}
              <code>tarn token link NAME</code>.
            </p>
          </>
        )}
      </div>
    </main>
  );
}
