import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { useMemo } from "react";
import { lastResult } from "../../api/results.ts";
import { filledLeaves, rowJson, textOf, type Leaf } from "../../api/values.ts";
import { href, useRoute } from "../../lib/route.ts";
import { counted, formatCount, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Histogram } from "../../ui/chart/Chart.tsx";
import { leafColumn } from "../../ui/grid/columns.ts";
import { Await, Note } from "../../ui/States.tsx";
import { Cost } from "../../ui/Stats.tsx";
import { countEvents, countFacets, isScalar, readEvents, type Events } from "./events.ts";
import { FacetList } from "./FacetList.tsx";
import { chooseFacets } from "./facets.ts";
import { Findings, NoEvents } from "./Findings.tsx";
import { eventKeys, zoomTo, type Question } from "./state.ts";

function Rows({ question, events }: { question: Question; events: Events }) {
  const asked = useRoute().params.getAll("facet").join("\n");
  const { time, source } = events;
  const result = lastResult(events.answer);
  const leaves = useMemo(() => filledLeaves(result), [result]);
  const fields = useMemo(() => leaves.filter(isScalar).map(({ name }) => name), [leaves]);
  const faceted = useMemo(() => {
    const leafOf = (field: string) => leaves.filter(({ name }) => name === field);
    const valuesOf = (field: string) =>
      leafOf(field).flatMap(({ column, read }) => result.rows.map((row) => textOf(column, read(row))));
    return chooseFacets(fields, asked.split("\n"), valuesOf).flatMap(leafOf);
  }, [leaves, fields, asked, result]);
  // A table's own order starts with OCSF's constants, so what has a facet comes first.
  const columns = useMemo(() => {
    const rank = (leaf: Leaf) =>
      leaf.name === time?.name ? -1 : faceted.includes(leaf) ? faceted.indexOf(leaf) : faceted.length;
    return (leaves.length > 12 ? leaves.toSorted((a, b) => rank(a) - rank(b)) : leaves).map(leafColumn);
  }, [leaves, faceted, time]);
  const keys = useMemo(
    () => eventKeys(result.rows.map((row) => String(time?.read(row) ?? ""))),
    [result, time],
  );

  const counts = useQuery({
    queryKey: ["explore", "counts", source],
    queryFn: ({ signal }) => countEvents(events, signal),
  });
  const facets = useQuery({
    queryKey: ["explore", "facets", source, faceted.map(({ name }) => name)],
    queryFn: ({ signal }) => countFacets(events, faceted, signal),
  });
  const total = counts.data?.total ?? 0;
  return (
    <Findings
      question={question}
      columns={columns}
      rows={result.rows}
      keys={keys}
      partial={total > result.rows.length}
      fields={fields}
      describe={(row) => ({
        heading: time ? formatTime(String(time.read(row))) : "Row",
        json: rowJson(result, row),
      })}
      facets={
        <Await query={facets} what="facets">
          {(counted) => <FacetList question={question} facets={counted} fields={fields} />}
        </Await>
      }
    >
      <div className="bar plain">
        <b role="status">{counts.data && counted(total, time && !events.derived ? "event" : "row")}</b>
        {total > result.rows.length && (
          <span>
            the {events.byTime ? "newest" : "first"} {formatCount(result.rows.length)} are listed
          </span>
        )}
        <Cost stats={events.answer.stats} />
        <a className="button push" href={href("sql", { q: events.sql, run: "1" })}>
          <SquareTerminal />
          Open in SQL
        </a>
      </div>
      {time ? (
        <div className="chart-place">
          <Await query={counts} what="the histogram">
            {({ bars }) => bars && <Histogram label="Events over time" bars={bars} onZoom={zoomTo} />}
          </Await>
        </div>
      ) : (
        <Note>
          The query gives no time, so there is no histogram and the time range does not apply. Select ts to
          have both.
        </Note>
      )}
    </Findings>
  );
}

function Caveat({ question, events: { derived, time } }: { question: Question; events: Events }) {
  const timed = time && (question.since || question.until);
  if (!derived || !(timed || question.filters.length > 0)) return null;
  return (
    <Note warning>
      {timed ? `The time range applies to ${printable(time.name)} in` : "The filters apply to"} the query's
      result, after any LIMIT or grouping. To narrow the events beneath, put the condition in the query.
    </Note>
  );
}

export function SqlFindings({ question }: { question: Question }) {
  const query = useQuery({
    queryKey: ["explore", "events", question],
    queryFn: ({ signal }) => readEvents(question, signal),
  });
  return (
    <Await query={query} what="the events">
      {(events) => (
        <>
          <Caveat question={question} events={events} />
          {lastResult(events.answer).rows.length > 0 ? (
            <Rows question={question} events={events} />
          ) : (
            <NoEvents question={question} among={events.derived ? "the query's rows" : undefined} />
          )}
        </>
      )}
    </Await>
  );
}
