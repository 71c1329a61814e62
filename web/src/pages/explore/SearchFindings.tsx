import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { useMemo } from "react";
import { fieldsQuery } from "../../api/catalog.ts";
import { toBars } from "../../lib/bars.ts";
import { go, here, href, useRoute } from "../../lib/route.ts";
import { counted, formatCount, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Histogram } from "../../ui/chart/Chart.tsx";
import type { GridColumn } from "../../ui/grid/columns.ts";
import { Popover } from "../../ui/overlays.tsx";
import { Await, Note, Problem } from "../../ui/States.tsx";
import { Cost } from "../../ui/Stats.tsx";
import { Value } from "../../ui/Value.tsx";
import { FacetList } from "./FacetList.tsx";
import { chooseFacets, countValues, mostValues } from "./facets.ts";
import { Findings, NoEvents } from "./Findings.tsx";
import { passes, search, tablesOf, type Hit, type Timeline } from "./search.ts";
import { eventKeys, zoomTo, type Question } from "./state.ts";
import { timelineSql } from "./toSql.ts";

const columns: GridColumn<Hit>[] = [
  { name: "time (UTC)", text: ({ ts }) => ts && formatTime(ts) },
  { name: "table", text: ({ table }) => table },
  { name: "event", prose: true, text: ({ description }) => description },
  { name: "matched in", text: ({ matched }) => Object.keys(matched).join(", ") },
];

interface Props {
  question: Question;
  timeline: Timeline;
}

function OpenInSql({ question, timeline, hits }: Props & { hits: Hit[] }) {
  const client = useQueryClient();
  const tables = Map.groupBy(hits, ({ table }) => table);
  const open = useMutation({
    async mutationFn(table: string) {
      const fields = await client.query(fieldsQuery(table));
      const sql = timelineSql(table, tables.get(table) ?? [], fields, timeline.span, question.filters);
      const caveat =
        "-- These are the values that the listed events matched. Older events may have matched others.\n";
      go(href("sql", { q: (timeline.whole ? caveat : "") + sql, run: "1" }));
    },
  });
  return (
    <Popover icon={SquareTerminal} label="Open in SQL">
      {() => (
        <div className="menu">
          {[...tables].map(([table, { length }]) => (
            <button key={table} onClick={() => open.mutate(table)}>
              {printable(table)} <span className="push faint">{formatCount(length)}</span>
            </button>
          ))}
          {open.isError && <Problem error={open.error} />}
        </div>
      )}
    </Popover>
  );
}

function Hits({ question, timeline }: Props) {
  const asked = useRoute().params.getAll("facet").join("\n");
  const { whole } = timeline;
  const hits = useMemo(() => timeline.hits.filter((hit) => passes(hit, question)), [timeline, question]);
  const keys = useMemo(() => eventKeys(hits.map(({ ts }) => ts ?? "")), [hits]);
  const fields = useMemo(() => {
    const names = new Set<string>();
    for (const { values } of hits)
      for (const name of values.keys()) if (!/[[=]|^ts$/.test(name)) names.add(name);
    return [...names].sort();
  }, [hits]);
  const facets = useMemo(() => {
    const valuesOf = (field: string) => hits.map(({ values }) => values.get(field));
    return chooseFacets(fields, asked.split("\n"), valuesOf)
      .map((field) => ({
        field,
        values: countValues(valuesOf(field)).slice(0, field === "table" ? 20 : mostValues),
      }))
      .filter(({ field, values }) => field !== "indicator" || values.length > 1);
  }, [hits, fields, asked]);
  const narrowed = question.filters.length > tablesOf(question).length;
  const bars = useMemo(() => {
    const tallies = hits.map(({ ts, table }) => ({ time: Date.parse(ts ?? ""), label: table, count: 1 }));
    return whole && !narrowed ? whole.bars : toBars(tallies, timeline.span);
  }, [hits, whole, narrowed, timeline.span]);

  const notes = (
    <>
      {timeline.notices
        .filter(({ notice, warning }) => warning || notice.startsWith("not searched"))
        .map(({ notice, warning }) => (
          <Note key={notice} warning={warning}>
            {printable(notice)}
          </Note>
        ))}
      {whole && (
        <Note warning={narrowed}>
          The list, its facets and their filters cover the newest {formatCount(timeline.hits.length)} of{" "}
          {counted(whole.total, "event")}. Zoom in, or choose a table, to reach the others.
        </Note>
      )}
    </>
  );
  if (hits.length === 0) {
    return (
      <>
        {notes}
        <NoEvents question={question} among={whole && "the listed events"}>
          {!question.deep && (
            <button onClick={() => go(here({ deep: "1" }))}>Look inside all text too</button>
          )}
        </NoEvents>
      </>
    );
  }
  return (
    <Findings
      question={question}
      columns={columns}
      rows={hits}
      keys={keys}
      partial={whole !== undefined}
      fields={fields}
      describe={({ ts, table, description, event }) => ({
        heading: `${printable(table)} · ${formatTime(ts ?? "")}`,
        json: event,
        about: description && (
          <p>
            <Value text={description} />
          </p>
        ),
      })}
      facets={<FacetList question={question} facets={facets} fields={fields} />}
    >
      <div className="bar plain">
        <b role="status">
          {whole && narrowed && "At least "}
          {counted(whole && !narrowed ? whole.total : hits.length, "event")}
        </b>
        <Cost stats={timeline.stats} />
        <span className="push" />
        <OpenInSql question={question} timeline={timeline} hits={hits} />
      </div>
      <Histogram label="Events over time" bars={bars} onZoom={zoomTo} />
      {notes}
    </Findings>
  );
}

export function SearchFindings({ question }: { question: Question }) {
  const asked = {
    ...question,
    filters: question.filters.filter(({ field, negated }) => field === "table" && !negated),
  };
  const query = useQuery({
    queryKey: ["explore", "search", asked],
    queryFn: ({ signal }) => search(asked, signal),
  });
  return (
    <Await query={query} what="the timeline">
      {(timeline) => <Hits question={question} timeline={timeline} />}
    </Await>
  );
}
