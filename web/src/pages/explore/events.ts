import { lastResult, type Answer } from "../../api/results.ts";
import { read, readRecords } from "../../api/run.ts";
import { isTime, leavesOf, type Leaf } from "../../api/values.ts";
import { toBars, type Bars } from "../../lib/bars.ts";
import { barOf, quotePath, where, within } from "../../lib/sql.ts";
import { barWidth, readSpan, type Span } from "../../lib/time.ts";
import { mostValues, type Facet } from "./facets.ts";
import { mostEvents, type Question } from "./state.ts";
import { filterConditions } from "./toSql.ts";

// Explore asks its own questions of the rows that a typed query gives.

export interface Events {
  /** FROM and WHERE. */
  source: string;
  /** The query that gave `answer`, without its limit. */
  sql: string;
  time: Leaf | undefined;
  span: Span;
  answer: Answer;
}

export function isScalar({ column, name }: Leaf): boolean {
  return column.children === undefined && !isTime(column) && !name.includes("=");
}

export async function readEvents(question: Question, signal: AbortSignal): Promise<Events> {
  const span = readSpan(question.since, question.until);
  const from = `FROM (\n${question.text.replace(/[\s;]+$/, "")}\n)`;
  const leaves = leavesOf(lastResult(await read(`SELECT * ${from} LIMIT 0`, signal)).columns);
  const times = leaves.filter(({ column }) => isTime(column));
  const time = times.find(({ name }) => name === "ts") ?? times.find(({ path }) => path.length === 1);
  const expression = (field: string) => {
    const leaf = leaves.find(({ name }) => name === field);
    if (!leaf) throw new Error(`The query gives no field ${field}. Remove the filter on it.`);
    return quotePath(leaf.path);
  };
  const column = time && quotePath(time.path);
  const source =
    from +
    where([...(column ? within(column, span) : []), ...filterConditions(question.filters, expression)]);
  const sql = `SELECT * ${source}${column ? `\nORDER BY ${column} DESC` : ""}`;
  return { source, sql, time, span, answer: await read(`${sql} LIMIT ${mostEvents}`, signal) };
}

/** Counts all of the query's rows, and not only those that were read. */
export async function countEvents(
  { source, time, span }: Events,
  signal: AbortSignal,
): Promise<{ total: number; bars?: Bars }> {
  const column = time ? quotePath(time.path) : "NULL::TIMESTAMP";
  const [extent] = await readRecords<Record<"total" | "first" | "last", string | null>>(
    `SELECT count(*) AS total, epoch_ms(min(${column})) AS first, epoch_ms(max(${column})) AS last ${source}`,
    signal,
  );
  const total = Number(extent?.total);
  if (!extent?.first || !extent.last) return { total };
  const width = barWidth((span.until ?? Number(extent.last)) - (span.since ?? Number(extent.first)));
  const rows = await readRecords<{ bar: string | null; events: string }>(
    `SELECT ${barOf(column, width)} AS bar, count(*) AS events ${source} GROUP BY 1`,
    signal,
  );
  const tallies = rows.map(({ bar, events }) => ({
    time: Number(bar ?? NaN),
    label: "events",
    count: Number(events),
  }));
  return { total, bars: toBars(tallies, span, width) };
}

export async function countFacets(
  { source }: Events,
  leaves: readonly Leaf[],
  signal: AbortSignal,
): Promise<Facet[]> {
  if (leaves.length === 0) return [];
  const parts = leaves.map(
    ({ path }, index) =>
      `(SELECT ${index} AS facet, value::VARCHAR AS value, count(*) AS n FROM (SELECT ${quotePath(path)} AS value FROM explored) ` +
      `WHERE value IS NOT NULL GROUP BY 2 ORDER BY n DESC, 2 LIMIT ${mostValues})`,
  );
  const rows = await readRecords<Record<"facet" | "value" | "n", string>>(
    `WITH explored AS NOT MATERIALIZED (SELECT * ${source})\n${parts.join("\nUNION ALL ")}\nORDER BY facet, n DESC, value`,
    signal,
  );
  return leaves.map(({ name }, index) => ({
    field: name,
    values: rows
      .filter(({ facet }) => Number(facet) === index)
      .map(({ value, n }) => ({ value, count: Number(n) })),
  }));
}
