import { useMemo } from "react";
import { go, here, useRoute } from "../../lib/route.ts";
import { isoSpan, type Span } from "../../lib/time.ts";

/** Keeps, or leaves out, the events whose field has a value. */
export interface Filter {
  field: string;
  value: string;
  negated: boolean;
}

/** All of the address that decides which events there are. */
export interface Question {
  text: string;
  since: string;
  until: string;
  deep: boolean;
  filters: Filter[];
}

export const mostEvents = 5000;

export function useQuestion(): Question {
  const { params } = useRoute();
  const read = (name: string) =>
    params.getAll(name).map((pair) => {
      const [field = "", ...rest] = pair.split("=");
      return { field, value: rest.join("="), negated: name === "not" };
    });
  const spelt = JSON.stringify({
    text: params.get("q") ?? "",
    since: params.get("since") ?? "",
    until: params.get("until") ?? "",
    deep: params.has("deep"),
    filters: [...read("is"), ...read("not")],
  } satisfies Question);
  // The same object for as long as only the open event changes.
  return useMemo(() => JSON.parse(spelt) as Question, [spelt]);
}

export function setFilters(filters: readonly Filter[]): void {
  const spell = (negated: boolean) =>
    filters.filter((each) => each.negated === negated).map(({ field, value }) => `${field}=${value}`);
  go(here({ is: spell(false), not: spell(true), event: null }));
}

export function addFilter({ filters }: Question, filter: Filter): void {
  setFilters([
    ...filters.filter(({ field, value }) => field !== filter.field || value !== filter.value),
    filter,
  ]);
}

export function zoomTo(span: Span): void {
  const { since, until } = isoSpan(span);
  go(here({ since, until, event: null }));
}

/** Names each event by its time and its place among those of that time, which newer events do not change. */
export function eventKeys(times: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return times.map((time) => {
    const place = seen.get(time) ?? 0;
    seen.set(time, place + 1);
    return `${time}.${place}`;
  });
}
