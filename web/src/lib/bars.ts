import { barWidth, floorTo, type Span } from "./time.ts";

export interface Series {
  label: string;
  values: (number | null)[];
}

/** Bars of one width, side by side. */
export interface Bars {
  starts: number[];
  width: number;
  series: Series[];
}

export interface Tally {
  time: number;
  label: string;
  count: number;
}

const mostBars = 600;
export const mostSeries = 7;

/** The bars' starts: over the whole span, unless the times lie in so little of it that no bar would show. */
export function barStarts(times: readonly number[], width: number, span: Span): number[] {
  const first = times.reduce((a, b) => Math.min(a, b), Infinity);
  const last = times.reduce((a, b) => Math.max(a, b), -Infinity);
  let [since, until] = [floorTo(span.since ?? first, width), span.until ?? last + 1];
  if ((until - since) / width > mostBars) [since, until] = [floorTo(first, width), last + 1];
  if (!(until > since)) return [];
  return Array.from({ length: Math.ceil((until - since) / width) }, (_, index) => since + index * width);
}

/** Sums tallies by bar and label. The largest series come first, and the smallest share the last. */
export function toBars(tallies: readonly Tally[], span: Span, leastWidth = 0): Bars {
  const known = tallies.filter(({ time }) => Number.isFinite(time));
  const times = known.map(({ time }) => time);
  const since = span.since ?? times.reduce((a, b) => Math.min(a, b), Infinity);
  const until = span.until ?? times.reduce((a, b) => Math.max(a, b), since);
  const fitting = barWidth(until > since ? until - since : 0);
  // Tallies that are bars already can only be merged whole.
  const width = leastWidth > 0 ? Math.ceil(fitting / leastWidth) * leastWidth : fitting;
  const starts = barStarts(times, width, span);

  const totals = new Map<string, number>();
  for (const { label, count } of known) totals.set(label, (totals.get(label) ?? 0) + count);
  const labels = [...totals].sort(([a, m], [b, n]) => n - m || a.localeCompare(b)).map(([label]) => label);
  if (labels.length > mostSeries) labels.splice(mostSeries - 1, Infinity, "others");
  const series = labels.map((label) => ({ label, values: starts.map(() => 0) }));
  for (const { time, label, count } of known) {
    const values = series.at(labels.indexOf(label))?.values ?? [];
    const index = Math.floor((time - (starts[0] ?? 0)) / width);
    if (index >= 0 && index < values.length) values[index] = (values[index] ?? 0) + count;
  }
  return { starts, width, series };
}
