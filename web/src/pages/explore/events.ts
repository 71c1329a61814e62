import { lastResult, type Answer } from "../../api/results.ts";
import { read, readRecords } from "../../api/run.ts";
import { isTime, leavesOf, type Leaf } from "../../api/values.ts";
import { extentOf, toBars, type Bars } from "../../lib/bars.ts";
import { barOf, isOrdered, outline, quotePath, where, within } from "../../lib/sql.ts";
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
  /** The newest come first, since the query has no order of its own. */
  byTime: boolean;
  /** Its rows are cut or summed, so narrowing them is not narrowing the events beneath. */
  derived: boolean;
  span: Span;
  answer: Answer;
}

export function isScalar({ column, name }: Leaf): boolean {
  return column.children === undefined && !isTime(column) && !name.includes("=");
}

export async function readEvents(question: Question, signal: AbortSignal): Promise<Events> {
  const span = readSpan(question.since, question.until);
  const bare = outline(question.text);
  const from = `FROM (\n${question.text.slice(0, bare.replaceAll(";", " ").trimEnd().length)}\n)`;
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
  const byTime = column !== undefined && !isOrdered(question.text);
  const sql = `SELECT * ${source}${byTime ? `\nORDER BY ${column} DESC` : ""}`;
  const derived =
    /\b(limit|group\s+by|qualify|distinct\s+on|sample)\b/i.test(bare) ||
    (time !== undefined && time.name !== "ts");
  return {
    source,
    sql,
    time,
    byTime,
    derived,
    span,
    answer: await read(`${sql} LIMIT ${mostEvents}`, signal),
  };
}

/** Counts all of the query's rows, and not only those that were read. */
export async function countEvents(
  { source, time, span }: Events,
  signal: AbortSignal,
): Promise<{ total: number; bars?: Bars }> {
  const column = time ? quotePath(time.path) : "NULL::TIMESTAMP";
  const [extent] = await readRecords<Record<"total" | "first" | "last", string | null>>(
    `SELECT count(*) AS total, min(epoch_ms(${column})) AS first, max(epoch_ms(${column})) AS last ${source}`,
    signal,
  );
  const total = Number(extent?.total);
  if (!extent?.first || !extent.last) return { total };
  const [since, until] = extentOf(span, Number(extent.first), Number(extent.last));
  const width = barWidth(until - since);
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
    `WITH explored AS NOT MATERIALIZED (SELECT * ${source})\nSELECT * FROM (${parts.join("\nUNION ALL ")})\nORDER BY facet, n DESC, value`,
    signal,
  );
  return leaves.map(({ name }, index) => ({
    field: name,
    values: rows
      .filter(({ facet }) => Number(facet) === index)
      .map(({ value, n }) => ({ value, count: Number(n) })),
  }));
}
