import type { ReactNode } from "react";
import type { Wire } from "../../api/results.ts";
import { isTime, textOf, type Leaf } from "../../api/values.ts";
import { formatTime } from "../../lib/time.ts";

export interface GridColumn<Row> {
  name: string;
  /** Its type in SQL. */
  type?: string;
  numeric?: boolean;
  /** Words for people, in place of data. */
  prose?: boolean;
  /** By default, what its first rows need. */
  width?: number;
  text: (row: Row) => string | null;
  render?: (row: Row) => ReactNode;
}

export function leafColumn({ name, column, read }: Leaf): GridColumn<Wire[]> {
  const time = isTime(column);
  return {
    name,
    type: column.type,
    numeric: column.kind === "number",
    text(row) {
      const text = textOf(column, read(row));
      return time && text !== null ? formatTime(text) : text;
    },
  };
}

export function fittingWidth<Row>(column: GridColumn<Row>, rows: readonly Row[]): number {
  const sample = [...rows.slice(0, 100), ...rows.slice(-20)];
  const longest = Math.max(column.name.length + 1, ...sample.map((row) => column.text(row)?.length ?? 4));
  return (
    column.width ?? Math.round(Math.min(longest, column.prose ? 80 : 56) * (column.prose ? 6.8 : 7.25)) + 24
  );
}

export interface Order {
  /** By name, since columns may move. */
  column: string;
  descending: boolean;
}

function compareNumbers(a: string, b: string): number {
  const difference = Number(a) - Number(b);
  // Doubles cannot tell long integers apart.
  if (difference === 0 && /^-?\d{16,}$/.test(a) && /^-?\d+$/.test(b)) return Number(BigInt(a) - BigInt(b));
  return Number.isNaN(difference) ? Number(a === "NaN") - Number(b === "NaN") : difference;
}

/** Of an interval such as "1 year 3 days 02:00:00", with a month as 30 days, as in SQL. */
function secondsOf(interval: string): number {
  const amount = (unit: string) => Number(new RegExp(`(-?\\d+) ${unit}`).exec(interval)?.[1] ?? 0);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /(-?)(\d+):(\d+):([\d.]+)/.exec(interval) ?? [];
  const clock = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return (amount("year") * 360 + amount("month") * 30 + amount("day")) * 86400 + (sign ? -clock : clock);
}

/** The rows' indexes in that order, with NULLs last. */
export function sortedIndexes<Row>(
  rows: readonly Row[],
  column: GridColumn<Row>,
  descending: boolean,
): number[] {
  const texts = rows.map(column.text);
  const inWords = (a: string, b: string) => Number(a > b) - Number(a < b);
  const compare = column.numeric
    ? compareNumbers
    : column.type === "INTERVAL"
      ? (a: string, b: string) => secondsOf(a) - secondsOf(b)
      : inWords;
  return [...texts.keys()].sort((first, second) => {
    const [a = null, b = null] = [texts[first], texts[second]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = compare(a, b);
    return descending ? -order : order;
  });
}
