import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import { readRecords } from "../../api/run.ts";
import { toBars, type Bars } from "../../lib/bars.ts";
import { go, here, href } from "../../lib/route.ts";
import { barOf, quoteTable, quoteText, where, within } from "../../lib/sql.ts";
import { counted } from "../../lib/text.ts";
import {
  barWidth,
  day,
  formatDuration,
  hour,
  isoSpan,
  minute,
  readSpan,
  second,
  type Span,
} from "../../lib/time.ts";
import { Chart, Histogram } from "../../ui/chart/Chart.tsx";
import type { Drawing } from "../../ui/chart/plot.ts";
import { Scroll, Section } from "../../ui/layout.tsx";
import { Await, Note } from "../../ui/States.tsx";
import { TimePicker, useRange } from "../../ui/TimePicker.tsx";
import { arrivalPeriod, useArrivals, useReadsQuarantine, type Arrival } from "./activity.ts";

const lagSteps = [
  1,
  10,
  100,
  ...[second, minute].flatMap((unit) => [1, 2, 5, 10, 30].map((n) => n * unit)),
  ...[1, 2, 6, 12].map((n) => n * hour),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 1e4, 1e5, 1e6].map((n) => n * day),
];

function zoomTo(span: Span): void {
  go(here({ ...isoSpan(span) }));
}

function total({ series }: Bars): number {
  return series.flatMap(({ values }) => values).reduce<number>((sum, value) => sum + (value ?? 0), 0);
}

function Counts({
  title,
  noun,
  bars,
  none,
  colour,
}: {
  title: string;
  noun: string;
  bars: Bars;
  none: string;
  colour?: string;
}) {
  const sum = total(bars);
  return (
    <Section title={title} aside={<span className="faint">{counted(sum, noun)}</span>}>
      {sum > 0 ? (
        <Histogram label={title} bars={bars} onZoom={zoomTo} {...(colour && { colour })} />
      ) : (
        <p className="faint">{none}</p>
      )}
    </Section>
  );
}

function lagDrawing(arrivals: readonly Arrival[], { starts, width }: Bars): Drawing {
  const bars = Map.groupBy(arrivals, ({ time }) => Math.floor((time - (starts[0] ?? 0)) / width));
  const line = (label: string, pick: (within: Arrival[]) => number) => ({
    label,
    values: starts.map((_, index) => (bars.has(index) ? pick(bars.get(index) ?? []) : null)),
  });
  const series = [
    line("newest event", (within) => Math.min(...within.map(({ least }) => least))),
    line("oldest event", (within) => Math.max(...within.map(({ greatest }) => greatest))),
  ];
  return { kind: "lines", x: starts, width, series, format: formatDuration, steps: lagSteps };
}

function Arrivals({ arrivals, span }: { arrivals: Arrival[]; span: Span }) {
  const { bars, lag } = useMemo(() => {
    const inSpan = arrivals.filter(
      ({ time }) => time + arrivalPeriod > (span.since ?? 0) && time < (span.until ?? Infinity),
    );
    const volume = toBars(
      inSpan.map(({ time, events }) => ({ time, label: "events", count: events })),
      span,
      arrivalPeriod,
    );
    return { bars: volume, lag: inSpan.length > 0 ? lagDrawing(inSpan, volume) : undefined };
  }, [arrivals, span]);
  return (
    <>
      <Counts
        title="Volume, by arrival"
        noun="event"
        bars={bars}
        none="Nothing arrived in this range. Choose a longer one, or look at what sends these logs."
      />
      {lag && (
        <Section
          title="Lag"
          aside={<span className="faint">from an event's own time until it was stored</span>}
        >
          <Chart label="Lag" drawing={lag} onZoom={zoomTo} />
        </Section>
      )}
    </>
  );
}

function useCounts(table: string, conditions: string[], label: string, span: Span, enabled: boolean) {
  return useQuery({
    queryKey: ["counts", table, conditions, span],
    enabled,
    async queryFn({ signal }) {
      const width = span.since === undefined ? hour : barWidth((span.until ?? 0) - span.since);
      const sql = `SELECT ${barOf("ts", width)} AS bar, count(*) AS n FROM ${table}${where([...conditions, ...within("ts", span)])} GROUP BY 1`;
      const rows = await readRecords<Record<"bar" | "n", string>>(sql, signal);
      return toBars(
        rows.map(({ bar, n }) => ({ time: Number(bar), label, count: Number(n) })),
        span,
        width,
      );
    },
  });
}

function Charts({ source, span }: { source: string; span: Span }) {
  const { sight, arrivals } = useArrivals(source);
  const readsQuarantine = useReadsQuarantine();
  const readable = sight.data !== undefined && sight.data !== "none";
  const events = useCounts(quoteTable(`logs.${source}`), [], "events", span, readable);
  const rejects = useCounts(
    "system.quarantine",
    [`source = ${quoteText(source)}`],
    "records",
    span,
    readsQuarantine === true,
  );
  const whole = sight.data === "whole";
  return (
    <Await query={sight} what="the source">
      {() => (
        <>
          {whole ? (
            <Await query={arrivals} what="arrivals">
              {(all) => <Arrivals arrivals={all} span={span} />}
            </Await>
          ) : (
            <Note>
              Arrivals, lag and rejects are for those who may read the whole table.{" "}
              <a href={href("access", { tab: "why", table: `logs.${source}` })}>Check your access</a>
            </Note>
          )}
          {whole && readsQuarantine && (
            <Await query={rejects} what="rejects">
              {(bars) => (
                <Counts
                  title="Rejects"
                  noun="record"
                  bars={bars}
                  colour="--series-bad"
                  none="No record of this range that you may read is in quarantine."
                />
              )}
            </Await>
          )}
          {whole && readsQuarantine === false && (
            <Section title="Rejects">
              <p className="faint">They show to those who may read system.quarantine.</p>
            </Section>
          )}
          {readable && (
            <Await query={events} what="events">
              {(bars) => (
                <Counts
                  title="Events, by their own time"
                  noun="event"
                  bars={bars}
                  none="No event that you may read has a time in this range."
                />
              )}
            </Await>
          )}
        </>
      )}
    </Await>
  );
}

export function Flow({ source }: { source: string }) {
  const client = useQueryClient();
  const range = useRange("24h");
  // A query, so that "now" stands still between refreshes, and a wrong time shows as any failure does.
  const span = useQuery({
    queryKey: ["span", range],
    queryFn() {
      const { since, until } = readSpan(range.since, range.until);
      return { since, until: until ?? (since === undefined ? undefined : Date.now()) };
    },
  });
  return (
    <>
      <div className="bar">
        <TimePicker usual="24h" />
        <button onClick={() => void client.invalidateQueries()}>Refresh</button>
      </div>
      <Scroll label="Activity" padded>
        <Await query={span} what="the source">
          {(known) => <Charts source={source} span={known} />}
        </Await>
      </Scroll>
    </>
  );
}
