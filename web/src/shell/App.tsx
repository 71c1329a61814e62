import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useLayoutEffect, useState, type ReactNode } from "react";
import { hasCode } from "../api/http.ts";
import { chosenWorkgroup, sessionKey, viewedPrincipal } from "../api/session.ts";
import { useRoute } from "../lib/route.ts";
import { useStored } from "../lib/store.ts";
import { useTheme } from "../lib/theme.ts";
import { Shell } from "./Shell.tsx";
import { SignIn } from "./SignIn.tsx";
import { isBackFromProvider } from "./signing.ts";

/** A page asks for several things at once, which a workgroup may allow only in turn. */
function isBusy(error: Error): boolean {
  return (
    hasCode(error, "OVERLOADED") ||
    (hasCode(error, "LIMIT_EXCEEDED") && error.message.includes("concurrency"))
  );
}

function Cache({ children }: { children: ReactNode }) {
  const [client] = useState(
    () =>
      new QueryClient({
        queryCache: new QueryCache({
          onError(error, query) {
            if (hasCode(error, "PERMISSION_DENIED", "NOT_FOUND")) query.setState({ data: undefined });
          },
        }),
        defaultOptions: {
          queries: {
            retry: (failures, error) => failures < 12 && isBusy(error),
            retryDelay: (failures) => (0.5 + Math.random()) * Math.min(200 * 2 ** failures, 3000),
            // Each statement scans data and is audited, so only a person starts one.
            refetchOnWindowFocus: false,
            refetchOnReconnect: false,
            staleTime: 15_000,
            gcTime: 60_000,
            structuralSharing: false,
            // The server may be on this machine.
            networkMode: "always",
          },
          mutations: { networkMode: "always" },
        },
      }),
  );
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

export function App() {
  const theme = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const { page } = useRoute();
  const caller = [useStored(sessionKey), useStored(viewedPrincipal), useStored(chosenWorkgroup)];
  const signingIn = caller[0] === null || page === "sign-in" || isBackFromProvider();
  // Nothing that was read for one caller is kept for the next.
  return <Cache key={JSON.stringify(caller)}>{signingIn ? <SignIn /> : <Shell />}</Cache>;
}
