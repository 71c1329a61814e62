import { Compass, Eye } from "lucide-react";
import { Component, Suspense, useEffect, useMemo, useRef, type ReactNode } from "react";
import { MeContext, type Me } from "../api/me.ts";
import { useAsk } from "../api/run.ts";
import { chosenWorkgroup, viewAs, viewedPrincipal } from "../api/session.ts";
import { go, useRoute } from "../lib/route.ts";
import { useStored } from "../lib/store.ts";
import { printable } from "../lib/text.ts";
import { Page } from "../ui/layout.tsx";
import { Empty, Loading, Problem } from "../ui/States.tsx";
import { Navigation } from "./Navigation.tsx";
import { pages } from "./pages.ts";
import { signOut } from "./signing.ts";

class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Problem error={new Error(`This page failed: ${this.state.error.message}`)}>
        <button onClick={() => location.reload()}>Reload</button>
      </Problem>
    );
  }
}

function Content() {
  const { page } = useRoute();
  useEffect(() => {
    if (page === "") go("#/explore", true);
  }, [page]);
  const View = pages.find(({ name }) => name === page)?.view;
  if (View) {
    return (
      <Boundary key={page}>
        <Suspense fallback={<Loading />}>
          <View />
        </Suspense>
      </Boundary>
    );
  }
  return (
    page && (
      <Page title="Not found">
        <Empty icon={Compass} title="There is no such page">
          <a href="#/explore">Go to Explore</a>
        </Empty>
      </Page>
    )
  );
}

export function Shell() {
  const viewed = useStored(viewedPrincipal);
  const chosen = useStored(chosenWorkgroup);
  const asked = useAsk<Omit<Me, "viewed">>("me");
  const me = useMemo(() => asked.data && { ...asked.data, viewed: viewed !== null }, [asked.data, viewed]);
  const main = useRef<HTMLElement>(null);

  // The server makes whoever has several workgroups name one.
  const workgroup =
    me && me.workgroups.length > 1
      ? (me.workgroups.find((name) => name === chosen) ?? me.workgroups[0])
      : null;
  const settled = me !== undefined && workgroup === chosen;
  useEffect(() => {
    if (me && !settled) chosenWorkgroup.set(workgroup ?? null);
  }, [me, settled, workgroup]);

  if (!settled) {
    return (
      <main className="sign-in">
        {asked.isError ? (
          <Problem error={asked.error} retry={() => void asked.refetch()}>
            {viewed === null ? (
              <button onClick={() => void signOut()}>Sign out</button>
            ) : (
              <button onClick={() => viewAs(null)}>Stop viewing as {printable(viewed)}</button>
            )}
          </Problem>
        ) : (
          <Loading />
        )}
      </main>
    );
  }
  return (
    <MeContext value={me}>
      <div className="shell">
        <Navigation skip={() => main.current?.focus()} />
        <main ref={main} tabIndex={-1}>
          {me.viewed && (
            <div className="viewing" role="status">
              <Eye />
              <span>
                You see the lake as <b>{printable(me.principal)}</b> does. Nothing can be changed, and the
                audit log names you both.
              </span>
              <button className="push" onClick={() => viewAs(null)}>
                Stop viewing
              </button>
            </div>
          )}
          <Content />
        </main>
      </div>
    </MeContext>
  );
}
