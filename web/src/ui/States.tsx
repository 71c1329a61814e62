import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import { use, type ReactNode } from "react";
import { ApiError, hasCode } from "../api/http.ts";
import { MeContext } from "../api/me.ts";
import { href } from "../lib/route.ts";
import { capital, printable } from "../lib/text.ts";

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="loading" role="status">
      <LoaderCircle className="spin" />
      {children}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Note({ warning = false, children }: { warning?: boolean; children: ReactNode }) {
  return (
    <div className={warning ? "note warning" : "note"}>
      {warning ? <TriangleAlert /> : <Info />}
      <div>{children}</div>
    </div>
  );
}

/** The server's messages put commands between backticks. */
export function Message({ text }: { text: string }) {
  const parts = printable(text, true).split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

interface ProblemProps {
  error: Error;
  retry?: (() => void) | undefined;
  children?: ReactNode;
}

export function Problem({ error, retry, children }: ProblemProps) {
  const signedIn = use(MeContext) !== null;
  const hint = error instanceof ApiError ? error.hint : undefined;
  // What is hidden looks absent, so an absent table may be a denial too.
  const table = /\b\w+\.\w+/.exec(error.message)?.[0];
  const explicable = signedIn && table && hasCode(error, "PERMISSION_DENIED", "NOT_FOUND");
  const lasting = hasCode(error, "PERMISSION_DENIED", "INVALID_SQL", "USAGE") || !(error instanceof ApiError);
  return (
    <div className="problem" role="alert">
      <CircleAlert />
      <div>
        <p className={error.message.includes("\n") ? "lines" : "strong"}>
          <Message text={error.message} />
        </p>
        {hint && (
          <p className={hint.includes("\n") ? "lines" : undefined}>
            <Message text={hint} />
          </p>
        )}
        <div className="row">
          {retry && !lasting && <button onClick={retry}>Try again</button>}
          {children}
          {explicable && <a href={href("access", { tab: "why", table })}>Check access to {table}</a>}
        </div>
      </div>
    </div>
  );
}

interface AwaitProps<T> {
  query: UseQueryResult<T>;
  /** Such as "the alerts". */
  what: string;
  children: (data: T) => ReactNode;
}

export function Await<T>({ query, what, children }: AwaitProps<T>) {
  if (query.isPending) return <Loading>{capital(`loading ${what}…`)}</Loading>;
  // What is shown may hold typed text, so it outlasts a failure to read it again. A refusal clears it.
  return (
    <>
      {query.isError && <Problem error={query.error} retry={() => void query.refetch()} />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
