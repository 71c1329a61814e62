import { Import } from "lucide-react";
import { useRecords } from "../../api/run.ts";
import { href } from "../../lib/route.ts";
import { formatCount, printable } from "../../lib/text.ts";
import { floorTo, formatDuration, hour } from "../../lib/time.ts";
import { Badge } from "../../ui/controls.tsx";
import { Scroll, Section, Table } from "../../ui/layout.tsx";
import { Empty, Problem } from "../../ui/States.tsx";
import {
  arrivalPeriod,
  sourceOf,
  useArrivals,
  useReadsQuarantine,
  type Arrival,
  type Source,
} from "./activity.ts";

function lastDay(arrivals: readonly Arrival[], now: number): number[] {
  const hours = Array.from({ length: 24 }, () => 0);
  for (const { time, events } of arrivals) {
    const index = 23 - Math.max((floorTo(now, hour) - floorTo(time, hour)) / hour, 0);
    if (index >= 0) hours[index] = (hours[index] ?? 0) + events;
  }
  return hours;
}

function Figures({ arrivals, now }: { arrivals: Arrival[]; now: number }) {
  const hours = lastDay(arrivals, now);
  const last = arrivals.at(-1);
  const age = now - (last?.time ?? 0);
  return (
    <>
      <td>
        <span className="spark" aria-hidden>
          {hours.map((events, index) => (
            <i
              key={index}
              style={{ height: events && `max(2px, ${(100 * events) / Math.max(...hours)}%)` }}
            />
          ))}
        </span>
      </td>
      <td className="number">{formatCount(hours.reduce((sum, events) => sum + events))}</td>
      <td className="number">
        {!last
          ? "not recorded"
          : age < hour
            ? `within ${formatDuration(Math.max(Math.ceil(age / arrivalPeriod), 1) * arrivalPeriod)}`
            : `${formatDuration(age)} ago`}
      </td>
      <td className="number">{last && formatDuration(last.least)}</td>
    </>
  );
}

function Row({
  table,
  source,
  rejects,
}: {
  table: string;
  source: Source | undefined;
  rejects: number | undefined;
}) {
  const { sight, arrivals } = useArrivals(table);
  const why = {
    whole: "Loading…",
    filtered: "You read only part of this table",
    none: "You may not read this table",
  };
  return (
    <tr className="linked">
      <td>
        <a href={href("sources", { source: table })}>{printable(table)}</a>
      </td>
      <td className="wide faint">{printable(source?.description ?? "")}</td>
      {arrivals.data ? (
        <Figures arrivals={arrivals.data} now={arrivals.dataUpdatedAt} />
      ) : (
        <td colSpan={4} className="faint">
          {printable((sight.error ?? arrivals.error)?.message ?? why[sight.data ?? "whole"])}
        </td>
      )}
      <td className="number">
        {rejects ? (
          <Badge tone="warn">{formatCount(rejects)}</Badge>
        ) : (
          <span className="faint">{sight.data === "whole" ? (rejects ?? "–") : "–"}</span>
        )}
      </td>
    </tr>
  );
}

export function Overview({ sources, tables }: { sources: Source[]; tables: string[] }) {
  const counts = useRecords<{ source: string; records: string }>(
    "SELECT source, count(*) AS records FROM system.quarantine GROUP BY source",
    useReadsQuarantine() === true,
  );
  const rejectsOf = (table: string) =>
    counts.data && Number(counts.data.find(({ source }) => source === table)?.records ?? 0);
  const unused = sources.filter((source) => !tables.some((table) => sourceOf(table, sources) === source));
  return (
    <Scroll label="Sources" padded>
      {tables.length > 0 ? (
        <div className="framed">
          <Table
            label="Sources with events"
            head={[
              "Source",
              "What it is",
              "Last 24 hours",
              "#Arrived",
              "#Last arrival",
              "#Least lag",
              "#Rejects you may read",
            ]}
          >
            {tables.map((table) => (
              <Row key={table} table={table} source={sourceOf(table, sources)} rejects={rejectsOf(table)} />
            ))}
          </Table>
        </div>
      ) : (
        <Empty icon={Import} title="No logs that you can see">
          <p>
            Take files in with <code>tarn ingest auto FOLDER</code>, or send them to{" "}
            <code>/api/v1/ingest/SOURCE</code>. If the lake has logs already, ask an administrator for a
            grant.
          </p>
        </Empty>
      )}
      {counts.isError && <Problem error={counts.error} />}
      <Section
        title="Other sources"
        aside={<span className="faint">Choose one to see how it maps a sample</span>}
      >
        <ul className="tiles">
          {unused.map(({ name, description }) => (
            <li key={name}>
              <a className="card" href={href("sources", { source: name })}>
                <b>{printable(name)}</b>
                <span className="faint">{printable(description)}</span>
              </a>
            </li>
          ))}
        </ul>
      </Section>
    </Scroll>
  );
}
