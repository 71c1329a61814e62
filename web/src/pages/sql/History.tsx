import { useInfiniteQuery } from "@tanstack/react-query";
import { ask } from "../../api/http.ts";
import { ownMark } from "../../lib/sql.ts";
import { counted, cut, formatSize, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Badge } from "../../ui/controls.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { Loading, Problem } from "../../ui/States.tsx";

interface Past {
  id: string;
  state: string;
  sql: string | null;
  ended: string | null;
  row_count: number | null;
  statistics: { bytes_scanned?: number };
}

interface Batch {
  queries: Past[];
  next_page: string | null;
}

/** The history also has searches, triage and the like, whose text is not SQL. */
const typed =
  /^\s*(--|\/\*|\(|(select|with|from|values|pivot|unpivot|show|describe|desc|explain|summarize|use|create|alter|drop|insert|update|delete|merge|truncate|grant|revoke|optimize|vacuum|refresh|unload|msck|import)\s)/i;

async function readBatch(page: string, signal: AbortSignal): Promise<Batch> {
  const batch: Batch = { queries: [], next_page: page };
  for (let asked = 0; asked < 5 && batch.next_page !== null && batch.queries.length < 20; asked++) {
    const next = await ask<Batch>("queries", { query: { limit: 100, page: batch.next_page }, signal });
    batch.queries.push(...next.queries.filter(({ sql }) => sql && typed.test(sql) && !sql.endsWith(ownMark)));
    batch.next_page = next.next_page;
  }
  return batch;
}

export function History({ onOpen }: { onOpen: (sql: string) => void }) {
  const query = useInfiniteQuery({
    queryKey: ["history"],
    initialPageParam: "",
    queryFn: ({ pageParam, signal }) => readBatch(pageParam, signal),
    getNextPageParam: (last) => last.next_page,
  });
  if (query.isError) return <Problem error={query.error} retry={() => void query.refetch()} />;
  if (query.isPending) return <Loading />;
  const queries = query.data.pages.flatMap((batch) => batch.queries);
  return (
    <Scroll label="History">
      <ul className="cards">
        {queries.map(({ id, sql, state, ended, row_count: rows, statistics: { bytes_scanned: bytes } }) => (
          <li key={id} className="entry">
            <button onClick={() => onOpen(sql ?? "")}>
              <code>{printable(cut(sql?.replace(/\s+/g, " ") ?? "", 300))}</code>
              <small>
                {state !== "succeeded" && <Badge tone={state === "failed" ? "bad" : "plain"}>{state}</Badge>}
                {[
                  ended && formatTime(ended, true).slice(5),
                  rows !== null && counted(rows, "row"),
                  bytes && formatSize(bytes),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </button>
          </li>
        ))}
      </ul>
      {queries.length === 0 && <p className="hint">What you run shows here for 45 days.</p>}
      {query.hasNextPage && (
        <p className="hint">
          <button disabled={query.isFetching} onClick={() => void query.fetchNextPage()}>
            Show older
          </button>
        </p>
      )}
    </Scroll>
  );
}
