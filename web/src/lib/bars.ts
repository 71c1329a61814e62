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

export const mostSeries = 7;

/** A range with only a start reaches until now, so that what has stopped does not look current. */
export function extentOf(span: Span, first: number, last: number): [number, number] {
  return [
    span.since ?? first,
    span.until ?? Math.max(last + 1, span.since === undefined ? -Infinity : Date.now()),
  ];
}

/** Sums tallies by bar and label. The largest series come first, and the smallest share the last. */
export function toBars(tallies: readonly Tally[], span: Span, leastWidth = 0): Bars {
  const known = tallies.filter(({ time }) => Number.isFinite(time));
  const times = known.map(({ time }) => time);
  const [since, until] = extentOf(
    span,
    times.reduce((a, b) => Math.min(a, b), Infinity),
    times.reduce((a, b) => Math.max(a, b), -Infinity),
  );
  const fitting = barWidth(until > since ? until - since : 0);
  // Tallies that are bars already can only be merged whole.
  const width = leastWidth > 0 ? Math.ceil(fitting / leastWidth) * leastWidth : fitting;
  const first = floorTo(since, width);
  const starts = Array.from(
    { length: until > since ? Math.ceil((until - first) / width) : 0 },
    (_, index) => first + index * width,
  );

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
