import uPlot from "uplot";
import type { Series } from "../../lib/bars.ts";
import { cut, printable } from "../../lib/text.ts";
import { day, formatTime, minute } from "../../lib/time.ts";

export interface Drawing {
  kind: "bars" | "lines";
  series: Series[];
  /** Times, or else the places 0, 1, 2… of `names`. */
  x: number[];
  names?: string[] | undefined;
  /** How far each bar reaches from its x. */
  width: number;
  format: (value: number) => string;
  /** Where the axis of values may have ticks. */
  steps?: number[] | undefined;
  /** Takes the place of the first series' colour, by its variable. */
  colour?: string | undefined;
}

export interface Listeners {
  onPoint: (index: number | undefined) => void;
  onSelect: ((from: number, to: number) => void) | undefined;
}

export function colourOf({ colour }: Drawing, index: number): string {
  return colour ?? `--series-${(index % 7) + 1}`;
}

/** Bars are drawn as running sums, the tallest first. */
function layers({ kind, series }: Drawing): { index: number; values: (number | null)[] }[] {
  let sums: number[] = [];
  const all = series.map(({ values }, index) => {
    sums = values.map((value, place) => (sums[place] ?? 0) + (value ?? 0));
    return { index, values: kind === "bars" ? sums : values };
  });
  return all.reverse();
}

function timeTick(time: number, step: number, first: boolean): string {
  const [date = "", clock = ""] = formatTime(time, true).split(" ");
  if (step >= day) return date;
  const text = step < minute ? clock : clock.slice(0, 5);
  if (time % day === 0) return date.slice(5);
  return first ? `${date.slice(5)} ${text}` : text;
}

const wholeSteps = Array.from({ length: 16 }, (_, power) =>
  [1, 2, 5].map((each) => each * 10 ** power),
).flat();

export function draw(target: HTMLElement, drawing: Drawing, height: number, listeners: Listeners): uPlot {
  const style = getComputedStyle(target);
  const colour = (name: string) => style.getPropertyValue(name);
  const { kind, x, names, width, format } = drawing;
  const bars = kind === "bars";
  const drawn = layers(drawing);
  const whole = drawn.every(({ values }) => values.every((value) => Number.isInteger(value ?? 0)));
  const axis = { stroke: colour("--faint"), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const offset = bars && !names ? width / 2 : 0;
  const steps = drawing.steps ?? (whole ? wholeSteps : undefined);
  const options: uPlot.Options = {
    width: target.clientWidth,
    height,
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    legend: { show: false },
    padding: [8, 24, 0, 0],
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: listeners.onSelect !== undefined, setScale: false, dist: 4 },
      bind: { dblclick: () => null },
    },
    scales: {
      x: { time: !names, range: [(x[0] ?? 0) + offset - width / 2, (x.at(-1) ?? 0) + offset + width / 2] },
      y: { range: (_plot, least, most) => [Math.min(least, 0), Math.max(most, 0) * 1.08 || 1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        gap: 7,
        space: names ? Math.min(Math.max(...names.map(({ length }) => length)), 20) * 6.5 + 8 : 96,
        grid: { show: false },
        ...(names && { incrs: wholeSteps }),
        values: (_plot, ticks, _axis, _space, step) =>
          ticks.map((tick, index) =>
            names ? printable(cut(names[tick] ?? "", 20)) : timeTick(tick, step, index === 0),
          ),
      },
      {
        ...axis,
        size: 58,
        space: 28,
        grid: { stroke: colour("--line"), width: 1 },
        ...(steps && { incrs: steps }),
        values: (_plot, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...drawn.map(({ index }): uPlot.Series => {
        const tint = colour(colourOf(drawing, index));
        return bars
          ? {
              fill: tint,
              width: 0,
              points: { show: false },
              paths: uPlot.paths.bars?.({ size: [0.84, 72, 1] }),
            }
          : {
              stroke: tint,
              width: 1.5,
              spanGaps: true,
              points: { show: x.length <= 300, size: 5, fill: tint },
            };
      }),
    ],
    hooks: {
      setCursor: [(plot) => listeners.onPoint(plot.cursor.idx ?? undefined)],
      setSelect: [
        (plot) => {
          const { left, width: across } = plot.select;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (across > 0) listeners.onSelect?.(plot.posToIdx(left), plot.posToIdx(left + across));
        },
      ],
    },
  };
  const plot = new uPlot(
    options,
    [x.map((each) => each + offset), ...drawn.map(({ values }) => values)],
    target,
  );
  plot.over.addEventListener("click", () => {
    if (typeof plot.cursor.idx === "number") listeners.onSelect?.(plot.cursor.idx, plot.cursor.idx);
  });
  return plot;
}
