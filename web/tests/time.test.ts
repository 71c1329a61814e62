import { expect, test } from "vitest";
import { toBars } from "../src/lib/bars.ts";
import { day, formatDuration, formatTime, hour, readSpan, readTime } from "../src/lib/time.ts";

const now = Date.parse("2026-03-10T12:00:00Z");

test.each([
  ["2026-03-10 09:30", "2026-03-10T09:30:00Z"],
  [" 2026/3/10 9:30:05,25 ", "2026-03-10T09:30:05.250Z"],
  ["2026-03-10T09:30:00+01:00", "2026-03-10T08:30:00Z"],
  ["2026-03-10 09:30 -0530", "2026-03-10T15:00:00Z"],
  ["2026.03.10 UTC", "2026-03-10T00:00:00Z"],
  ["90m", "2026-03-10T10:30:00Z"],
  ["2 Days ago", "2026-03-08T12:00:00Z"],
  ["now-1w", "2026-03-03T12:00:00Z"],
  ["Yesterday", "2026-03-09T00:00:00Z"],
])("%s is read as %s", (typed, time) => {
  expect(readTime(typed, now)).toBe(Date.parse(time));
});

test.each(["10/03/2026", "2026-02-30", "2026-03-10 25:00", "7", "3 months"])("%s is refused", (typed) => {
  expect(() => readTime(typed, now)).toThrow("year first");
});

test("a range must end after it starts", () => {
  expect(() => readSpan("1h", "2h", now)).toThrow("end after");
});

test("times and lengths are spelt for people", () => {
  expect(formatTime("2026-03-10T02:14:07.123456Z")).toBe("2026-03-10 02:14:07.123456");
  expect([850, 1500, 90_000, 26 * hour, -3 * day].map(formatDuration)).toEqual([
    "850 ms",
    "1.5 s",
    "1.5 min",
    "26 h",
    "-3 d",
  ]);
});

test.each([0, 1000, hour, 400 * day, 20_000 * day])("bars over %i ms lose no count", (length) => {
  const tallies = Array.from({ length: 500 }, (_, index) => ({
    time: now - Math.floor((((index * 7919) % 500) / 499) * length),
    label: `table ${index % 9}`,
    count: index,
  }));
  for (const span of [{}, { since: now - 3 * length - 1 }, { since: 0 - day, until: now + day }]) {
    const { starts, series } = toBars(tallies, span);
    expect(starts.length).toBeLessThanOrEqual(122);
    expect(series.map(({ label }) => label).at(-1)).toBe("others");
    expect(series.flatMap(({ values }) => values).reduce((a, b) => a + b)).toBe((499 * 500) / 2);
  }
});

test("a range with no end reaches until now", () => {
  const { starts, width } = toBars([{ time: now, label: "old", count: 1 }], { since: now - day });
  expect(starts.at(-1) + width).toBeGreaterThanOrEqual(Date.now() - hour);
});
