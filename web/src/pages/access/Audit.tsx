import { useQuery } from "@tanstack/react-query";
import { Lock, RefreshCw, ScrollText } from "lucide-react";
import { hasCode } from "../../api/http.ts";
import { lastResult, records, type Result, type Wire } from "../../api/results.ts";
import { read } from "../../api/run.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { quoteText, where, within } from "../../lib/sql.ts";
import { caption, counted, printable } from "../../lib/text.ts";
import { readSpan } from "../../lib/time.ts";
import { Badge, Choice, IconButton, type Tone } from "../../ui/controls.tsx";
import type { GridColumn } from "../../ui/grid/columns.ts";
import { ResultGrid } from "../../ui/grid/ResultGrid.tsx";
import { textIn } from "../../ui/overlays.tsx";
import { Await, Empty } from "../../ui/States.tsx";
import { TimePicker, useRange } from "../../ui/TimePicker.tsx";
import { usePrincipals } from "./principals.ts";

const mostRecords = 5000;
const outcomes = ["denied", "failed", "succeeded", "started"];
const shown =
  "ts, principal, action, outcome, statement, reason, tables, row_count, bytes_scanned, duration_ms";
const hidden = ["columns", "filtered", "error_code", "workgroup", "query_id", "sequence"];

const tones: Record<string, Tone> = { denied: "bad", failed: "warn" };

function arrange(columns: GridColumn<Wire[]>[]): GridColumn<Wire[]>[] {
  return columns
    .filter(({ name }) => !hidden.includes(name))
    .map((column) => {
      const render = (row: Wire[]) => (
        <Badge tone={tones[column.text(row) ?? ""] ?? "plain"}>{column.text(row)}</Badge>
      );
      return column.name === "outcome" ? { ...column, width: 104, render } : column;
    });
}

function WhyLinks({ result, row }: { result: Result; row: Wire[] }) {
  const [record] = records<{ principal: string; outcome: string; tables: string[] | null }>({
    ...result,
    rows: [row],
  });
  if (record?.outcome !== "denied") return null;
  const principal = record.principal.split(" AS ").at(-1);
  return record.tables?.map((table) => (
    <a key={table} href={href("access", { tab: "why", principal, table })}>
      Why was {printable(table)} denied?
    </a>
  ));
}

export function Audit() {
  const [principal, outcome, text] = [useParam("principal"), useParam("outcome"), useParam("text")];
  const range = useRange("7d");
  const names = usePrincipals().data?.map(({ name }) => name) ?? [];
  const conditions = [
    // What an administrator does while viewing as another is under "administrator AS principal".
    principal &&
      `(principal = ${quoteText(principal)} OR starts_with(principal, ${quoteText(`${principal} AS `)}))`,
    outcome && `outcome = ${quoteText(outcome)}`,
    text &&
      `contains(lower(concat_ws(' ', action, statement, reason, tables::VARCHAR)), ${quoteText(text.toLowerCase())})`,
  ].filter(Boolean);
  const query = useQuery({
    queryKey: ["audit", conditions, range],
    async queryFn({ signal }) {
      const filters = where([...within("ts", readSpan(range.since, range.until)), ...conditions]);
      return lastResult(
        await read(
          `SELECT ${shown}, ${hidden.map((name) => `"${name}"`).join(", ")} FROM system.audit${filters} ORDER BY sequence DESC LIMIT ${mostRecords}`,
          signal,
        ),
      );
    },
  });
  const count = query.data?.rows.length;
  return (
    <>
      <div className="bar wrap">
        <form
          className="filter-box"
          onSubmit={(event) => {
            event.preventDefault();
            go(here({ text: textIn(new FormData(event.currentTarget), "text") }));
          }}
        >
          <input
            key={text}
            name="text"
            type="search"
            aria-label="Text in the record"
            placeholder="Text in the record, then Enter"
            defaultValue={text}
          />
        </form>
        <Choice
          label="Who"
          value={principal}
          options={[["", "Anyone"], "owner", ...names]}
          onChange={(next) => go(here({ principal: next }))}
        />
        <Choice
          label="Outcome"
          value={outcome}
          options={[["", "Any"], ...outcomes.map((each) => [each, caption(each)] as const)]}
          onChange={(next) => go(here({ outcome: next }))}
        />
        <TimePicker usual="7d" />
        <span className="push faint" role="status">
          {count !== undefined && `${count === mostRecords ? "The newest " : ""}${counted(count, "record")}`}
        </span>
        <IconButton icon={RefreshCw} label="Refresh" onClick={() => void query.refetch()} />
      </div>
      {hasCode(query.error, "NOT_FOUND", "PERMISSION_DENIED") ? (
        <Empty icon={Lock} title="You may not read the audit log">
          <p>
            It takes <code>GRANT SELECT ON system.audit</code>, even for an administrator. Your own statements
            are under History in <a href={href("sql")}>SQL</a>.
          </p>
        </Empty>
      ) : (
        <Await query={query} what="the audit log">
          {(result) =>
            result.rows.length > 0 ? (
              <ResultGrid
                label="Audit log"
                result={result}
                partial={count === mostRecords}
                arrange={arrange}
                about={(row) => <WhyLinks result={result} row={row} />}
              />
            ) : (
              <Empty icon={ScrollText} title="No record matches">
                <a href={href("access", { tab: "audit", since: "all" })}>Clear the filters</a>
              </Empty>
            )
          }
        </Await>
      )}
    </>
  );
}
