import type { Wire } from "../../api/results.ts";
import { isTime, textOf, type Leaf } from "../../api/values.ts";
import { mostSeries } from "../../lib/bars.ts";
import { formatBrief } from "../../lib/text.ts";
import type { Drawing } from "../../ui/chart/plot.ts";

export interface Axes {
  x: Leaf;
  /** Without one, rows are counted. */
  y: Leaf | undefined;
  split: Leaf | undefined;
}

export const mostNames = 40;

export function isTimeline({ column }: Leaf): boolean {
  return isTime(column) || column.type === "DATE";
}

function largestFirst(sums: Map<string, number>): string[] {
  return [...sums].sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).map(([name]) => name);
}

/** Rows that share an x and a series are summed. Names keep the result's order, unless there are too many. */
export function toDrawing(
  rows: readonly Wire[][],
  axes: Axes,
  kind: Drawing["kind"],
): { drawing: Drawing; leftOut: number } {
  const text = (leaf: Leaf, row: Wire[]) => textOf(leaf.column, leaf.read(row)) ?? "NULL";
  const timed = isTimeline(axes.x);
  const placeOf = (row: Wire[]) => {
    const name = text(axes.x, row);
    // A timestamp without a zone is in UTC too.
    return timed ? String(Date.parse(/T[\d:.]+$/.test(name) ? `${name}Z` : name)) : name;
  };
  const points = rows
    .map((row) => ({
      place: placeOf(row),
      label: axes.split ? text(axes.split, row) : (axes.y?.name ?? "rows"),
      value: axes.y ? Number(text(axes.y, row)) : 1,
    }))
    .filter(({ place, value }) => Number.isFinite(value) && !(timed && place === "NaN"));
  const sumBy = (key: "place" | "label") => {
    const sums = new Map<string, number>();
    for (const point of points) sums.set(point[key], (sums.get(point[key]) ?? 0) + point.value);
    return sums;
  };
  const byPlace = sumBy("place");
  let places = [...byPlace.keys()];
  if (timed) places.sort((a, b) => Number(a) - Number(b));
  else if (places.length > mostNames) places = largestFirst(byPlace).slice(0, mostNames);
  const labels = largestFirst(sumBy("label"));
  if (labels.length > mostSeries) labels.splice(mostSeries - 1, Infinity, "others");

  const indexes = new Map(places.map((place, index) => [place, index]));
  const series = labels.map((label) => ({ label, values: places.map((): number | null => null) }));
  for (const { place, label, value } of points) {
    const [index, values] = [indexes.get(place), series.at(labels.indexOf(label))?.values];
    if (index !== undefined && values) values[index] = (values[index] ?? 0) + value;
  }
  const x = places.map((place, index) => (timed ? Number(place) : index));
  const gap = x.reduce((least, each, index) => Math.min(least, each - (x[index - 1] ?? -Infinity)), Infinity);
  // Bars of both signs would hide each other in a stack.
  const stacks = series.length === 1 || points.every(({ value }) => value >= 0);
  const width = Number.isFinite(gap) ? gap : timed ? 1000 : 1;
  return {
    drawing: {
      kind: stacks ? kind : "lines",
      series,
      x,
      width,
      names: timed ? undefined : places,
      format: formatBrief,
    },
    leftOut: byPlace.size - places.length,
  };
}
