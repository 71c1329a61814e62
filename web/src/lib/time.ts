// Times are milliseconds since 1970, and are shown and read in UTC, as in SQL.

export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

/** From `since`, and before `until`. */
export interface Span {
  since?: number | undefined;
  until?: number | undefined;
}

const units: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, second],
  [/^(m|mins?|minutes?)$/, minute],
  [/^(h|hrs?|hours?)$/, hour],
  [/^(d|days?)$/, day],
  [/^(w|weeks?)$/, 7 * day],
  [/^(y|years?)$/, 365 * day],
];
const calendar =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(?:z|utc|([+-])(\d\d)(?::?(\d\d))?)?$/;

function readCalendar(text: string): number | undefined {
  const [
    ,
    year,
    month,
    date,
    hours = "0",
    minutes = "0",
    seconds = "0",
    part = "0",
    sign,
    east,
    eastMinutes,
  ] = calendar.exec(text) ?? [];
  if (year === undefined || month === undefined || date === undefined) return undefined;
  const two = (digits: string) => digits.padStart(2, "0");
  const plain = `${year}-${two(month)}-${two(date)}T${two(hours)}:${two(minutes)}:${two(seconds)}`;
  const time = Date.parse(`${plain}.${part.padEnd(3, "0").slice(0, 3)}Z`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(time) || !iso(time).startsWith(plain)) return undefined;
  return time - (sign === "-" ? -1 : 1) * (Number(east ?? 0) * hour + Number(eastMinutes ?? 0) * minute);
}

/** Reads a date or a time, year first, or an age such as "7d". Empty text is no limit. Throws otherwise. */
export function readTime(typed: string, now: number): number | undefined {
  const text = typed.trim().toLowerCase();
  if (text === "") return undefined;
  if (text === "now") return now;
  if (text === "today" || text === "yesterday") return floorTo(now, day) - (text === "today" ? 0 : day);
  const [, amount, name = ""] = /^(?:now\s*-\s*)?(\d{1,5})\s*([a-z]+)(?:\s+ago)?$/.exec(text) ?? [];
  const unit = units.find(([pattern]) => pattern.test(name))?.[1];
  const time = unit === undefined ? readCalendar(text) : Math.max(now - Number(amount) * unit, 0);
  if (time !== undefined) return time;
  throw new Error(
    `“${typed}” is not a time. Write the year first, as in 2026-03-10 14:30, or an age such as 7d.`,
  );
}

export function readSpan(since: string, until: string, now = Date.now()): Span {
  const span = { since: readTime(since, now), until: readTime(until, now) };
  if ((span.since ?? -Infinity) >= (span.until ?? Infinity))
    throw new Error("The range must end after it starts.");
  return span;
}

export function iso(time: number): string {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

/** As the API's routes and the address take it. */
export function isoSpan({ since, until }: Span): { since?: string | undefined; until?: string | undefined } {
  return { since: since === undefined ? since : iso(since), until: until === undefined ? until : iso(until) };
}

/** "2026-03-10 02:14:07". Text keeps its fraction of a second unless `whole`. */
export function formatTime(time: number | string, whole = false): string {
  const text = typeof time === "number" ? iso(time) : time;
  return text.replace(/^(\d{4}-\d\d-\d\d)T([\d:]+)(\.\d+)?Z?$/, whole ? "$1 $2" : "$1 $2$3");
}

export function formatDuration(length: number): string {
  const steps = [
    [2 * day, day, "d"],
    [hour, hour, "h"],
    [minute, minute, "min"],
    [second, second, "s"],
  ] as const;
  const [, size, unit] = steps.find(([least]) => Math.abs(length) >= least) ?? [0, 1, "ms"];
  return `${Number((length / size).toFixed(Math.abs(length) < 10 * size && size > 1 ? 1 : 0))} ${unit}`;
}

export function floorTo(time: number, width: number): number {
  return Math.floor(time / width) * width;
}

const widths = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400].map(
  (each) => each * second,
);

/** The narrowest round width that covers `length` in about 120 bars. */
export function barWidth(length: number): number {
  return widths.find((width) => length / width < 120) ?? Math.ceil(length / 120 / day) * day;
}
