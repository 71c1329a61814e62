import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Lock } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { fieldsQuery, sightQuery, type TableField } from "../../api/catalog.ts";
import { hasCode } from "../../api/http.ts";
import { lastResult, type Result, type Wire } from "../../api/results.ts";
import { useAnswer, useRecords } from "../../api/run.ts";
import { filledLeaves, type Leaf } from "../../api/values.ts";
import { href } from "../../lib/route.ts";
import { quoteTable } from "../../lib/sql.ts";
import { formatBrief, formatCount, formatSize } from "../../lib/text.ts";
import { day, formatTime, hour } from "../../lib/time.ts";
import { Chart } from "../../ui/chart/Chart.tsx";
import type { Drawing } from "../../ui/chart/plot.ts";
import { leafColumn, type GridColumn } from "../../ui/grid/columns.ts";
import { Grid } from "../../ui/grid/Grid.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Await, Empty, Note, Problem } from "../../ui/States.tsx";

const mostRows = 50_000;

/** Iceberg counts each from 1970. */
const periods: Record<string, (count: number) => string> = {
  hour: (count) => formatTime(count * hour).slice(0, 16),
  day: (count) => formatTime(count * day).slice(0, 10),
  month: (count) => formatTime(Date.UTC(1970, count)).slice(0, 7),
  year: (count) => String(1970 + count),
};

/** Counts and sizes for people, and hidden partitions as the times that they stand for. */
function friendly(leaf: Leaf, fields: readonly TableField[]): GridColumn<Wire[]> {
  const column = { ...leafColumn(leaf), name: leaf.name.replace(/^partition\./, "") };
  const show = (spell: (value: number) => string, width = leaf.name.length > 11 ? 104 : 92) => ({
    ...column,
    width,
    render: (row: Wire[]) => (leaf.read(row) === null ? "" : spell(Number(leaf.read(row)))),
  });
  if (!column.numeric || column.name === "snapshot") return column;
  if (!leaf.name.startsWith("partition.")) return show(leaf.name.endsWith("size") ? formatSize : formatCount);
  const [, spell] =
    Object.entries(periods).find(([unit]) =>
      fields.some(
        ({ column_name: name, partitioned_by: term }) =>
          column.name === `${name}_${unit}` && term?.startsWith(`${unit}(`),
      ),
    ) ?? [];
  return spell ? show(spell, 148) : column;
}

function Rows({ table, label, result }: { table: string; label: string; result: Result }) {
  const fields = useQuery(fieldsQuery(table)).data;
  const columns = useMemo(
    () => filledLeaves(result).map((leaf) => friendly(leaf, fields ?? [])),
    [result, fields],
  );
  return (
    <>
      {result.rows.length >= mostRows && (
        <Note>The first {formatCount(mostRows)} are listed. SQL reaches the rest.</Note>
      )}
      <Grid label={label} columns={columns} rows={result.rows} partial={result.rows.length >= mostRows} />
    </>
  );
}

function Listing({
  table,
  what,
  sql,
  children,
}: {
  table: string;
  what: string;
  sql: string;
  children?: ReactNode;
}) {
  const sight = useQuery(sightQuery(table));
  const query = useAnswer(`${sql} LIMIT ${mostRows}`, sight.data === "whole");
  if (sight.isError) return <Problem error={sight.error} retry={() => void sight.refetch()} />;
  if (sight.data && sight.data !== "whole") {
    return (
      <Empty icon={Lock} title={`Its ${what} are hidden from you`}>
        <p>They tell of all rows, so they are for those who read a whole table with their own rights.</p>
        <a href={href("access", { tab: "why", table })}>Check your access</a>
      </Empty>
    );
  }
  if (hasCode(query.error, "UNSUPPORTED")) {
    return (
      <Empty icon={FolderOpen} title="Not listed for this kind of table">
        <p>
          This is a view, or a table that is not Iceberg. For an external table, SQL has{" "}
          <code>SHOW PARTITIONS</code> and the column <code>"$path"</code>.
        </p>
      </Empty>
    );
  }
  if (query.data && lastResult(query.data).rows.length === 0)
    return <Empty icon={FolderOpen} title={`It has no ${what} yet`} />;
  return (
    <Await query={query} what={what}>
      {(answer) => (
        <>
          {children}
          <Rows table={table} label={what} result={lastResult(answer)} />
        </>
      )}
    </Await>
  );
}

export function Partitions({ table }: { table: string }) {
  const sql = `SELECT * RENAME (record_count AS "rows", file_count AS files, total_size AS size) FROM ${quoteTable(table, "$partitions")} ORDER BY 1 DESC`;
  return <Listing table={table} what="partitions" sql={sql} />;
}

/** Each is four times the last, from 16 KiB. */
const sizeLimits = Array.from({ length: 9 }, (_, index) => 4 ** (index + 7));

function Sizes({ table }: { table: string }) {
  const query = useRecords<{ step: string; files: string }>(
    `SELECT least(greatest(floor(log2(greatest(file_size_in_bytes, 1)) / 2) - 6, 0), ${sizeLimits.length})::INTEGER AS step, count(*) AS files ` +
      `FROM ${quoteTable(table, "$files")} WHERE content = 0 GROUP BY 1`,
  );
  const drawing = useMemo((): Drawing => {
    const names = [...sizeLimits.map((limit) => `< ${formatSize(limit)}`), "larger"];
    const values = names.map((_, index) =>
      Number(query.data?.find(({ step }) => Number(step) === index)?.files ?? 0),
    );
    return {
      kind: "bars",
      x: [...names.keys()],
      names,
      width: 1,
      series: [{ label: "data files", values }],
      format: formatBrief,
    };
  }, [query.data]);
  return (
    <div className="chart-place">
      {query.data && <Chart label="Files by size" drawing={drawing} caption="by size" />}
    </div>
  );
}

export function Files({ table }: { table: string }) {
  const sql =
    `SELECT file_size_in_bytes AS size, record_count AS "rows", if(content = 0, 'data', 'deletes') AS holds, ` +
    `regexp_replace(file_path, '^.*/data/', '') AS file FROM ${quoteTable(table, "$files")} ORDER BY 1, 4`;
  return (
    <Listing table={table} what="files" sql={sql}>
      <Sizes table={table} />
    </Listing>
  );
}

const count = (key: string, name: string) => `try_cast(summary['${key}'] AS BIGINT) AS "${name}"`;

export function Snapshots({ table }: { table: string }) {
  const columns = [
    count("added-records", "rows added"),
    count("deleted-records", "rows removed"),
    count("added-data-files", "files added"),
    count("deleted-data-files", "files removed"),
    count("total-records", "total rows"),
    count("total-files-size", "total size"),
  ];
  const sql = `SELECT committed_at AS "committed (UTC)", operation, ${columns.join(", ")}, snapshot_id AS snapshot FROM ${quoteTable(table, "$snapshots")} ORDER BY 1 DESC`;
  return <Listing table={table} what="snapshots" sql={sql} />;
}

export function Summary({ table }: { table: string }) {
  const sight = useQuery(sightQuery(table)).data;
  const sql =
    `SELECT count(*) AS partitions, sum(record_count) AS records, sum(file_count) AS files, sum(total_size) AS size, ` +
    `(SELECT max(committed_at) FROM ${quoteTable(table, "$snapshots")}) AS changed FROM ${quoteTable(table, "$partitions")}`;
  const row = useRecords<Record<"partitions" | "records" | "files" | "size" | "changed", string | null>>(
    sql,
    sight === "whole",
  ).data?.[0];
  if (sight === "filtered")
    return (
      <p className="faint">You read this through a filter or a definer's view, so its size is not shown.</p>
    );
  if (sight === "none") return <p className="faint">You may see this table's fields, but not its rows.</p>;
  return (
    row && (
      <Facts
        large
        pairs={[
          ["Rows in files", formatCount(Number(row.records))],
          ["Size", formatSize(Number(row.size))],
          ["Files", formatCount(Number(row.files))],
          ["Partitions", formatCount(Number(row.partitions))],
          ["Last commit (UTC)", row.changed && formatTime(row.changed, true)],
        ]}
      />
    )
  );
}
