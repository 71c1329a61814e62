import { parseJson } from "../../api/http.ts";
import { lastResult, records, type Notice, type Stats } from "../../api/results.ts";
import { stream } from "../../api/run.ts";
import { fieldsOf } from "../../api/values.ts";
import { toBars, type Bars } from "../../lib/bars.ts";
import { readTerms } from "../../lib/indicators.ts";
import { isoSpan, readSpan, type Span } from "../../lib/time.ts";
import { mostEvents, type Question } from "./state.ts";

interface Row {
  ts: string | null;
  table: string;
  indicator: string;
  description: string | null;
  fields: string;
  event: string;
}

export interface Hit extends Row {
  /** The fields that have an indicator. */
  matched: Record<string, string | string[]>;
  /** Its single values by name, with `table` and `indicator`. */
  values: Map<string, string>;
}

export interface Timeline {
  span: Span;
  hits: Hit[];
  /** Of all events, if `hits` has only the newest. */
  whole?: { total: number; bars: Bars };
  notices: Notice[];
  stats: Stats | undefined;
}

function toHit(row: Row): Hit {
  const values = new Map(fieldsOf(parseJson(row.event), false).map(({ name, text }) => [name, text]));
  values.set("table", row.table).set("indicator", row.indicator);
  return { ...row, matched: JSON.parse(row.fields) as Hit["matched"], values };
}

/** The server can narrow by table. Other filters apply to what it gives. */
export function tablesOf({ filters }: Question): string[] {
  return filters.filter(({ field, negated }) => field === "table" && !negated).map(({ value }) => value);
}

export async function search(question: Question, signal: AbortSignal): Promise<Timeline> {
  const span = readSpan(question.since, question.until);
  const request = {
    ...readTerms(question.text),
    ...isoSpan(span),
    deep: question.deep,
    tables: tablesOf(question),
  };
  const ask = (more: object) => stream("search?stream=true", { ...request, ...more }, signal);
  const answer = await ask({ events: true, newest_first: true, limit: mostEvents });
  const hits = records<Row>(lastResult(answer)).map(toHit);
  const timeline = { span, hits, notices: answer.notices, stats: answer.stats };
  if (hits.length < mostEvents && !answer.cut) return timeline;

  type Bar = Record<"since" | "until" | "table" | "count", string>;
  const bars = records<Bar>(lastResult(await ask({ view: "histogram" })));
  const tallies = bars.map(({ since, table, count }) => ({
    time: Date.parse(since),
    label: table,
    count: Number(count),
  }));
  const width = bars[0] ? Date.parse(bars[0].until) - Date.parse(bars[0].since) : 0;
  const total = tallies.reduce((sum, { count }) => sum + count, 0);
  return total > hits.length
    ? { ...timeline, whole: { total, bars: toBars(tallies, span, width) } }
    : timeline;
}

/** Several values of one field are alternatives. */
export function passes({ values }: Hit, { filters }: Question): boolean {
  const has = ({ field, value }: Question["filters"][number]) => values.get(field) === value;
  return filters.every((filter) =>
    filter.negated
      ? !has(filter)
      : filters.some((other) => !other.negated && other.field === filter.field && has(other)),
  );
}
