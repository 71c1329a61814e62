import { Minus, Plus, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Field } from "../../api/values.ts";
import { go, here, useParam } from "../../lib/route.ts";
import { IconButton } from "../../ui/controls.tsx";
import type { GridColumn } from "../../ui/grid/columns.ts";
import { Grid } from "../../ui/grid/Grid.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { RowDrawer } from "../../ui/RowDrawer.tsx";
import { Empty } from "../../ui/States.tsx";
import { addFilter, setFilters, type Question } from "./state.ts";

interface Props<Row> {
  question: Question;
  columns: readonly GridColumn<Row>[];
  rows: readonly Row[];
  /** From eventKeys(). */
  keys: readonly string[];
  /** There are more than `rows`. */
  partial: boolean;
  /** Those that a filter can name. */
  fields: readonly string[];
  describe: (row: Row) => { heading: string; json: string; about?: ReactNode };
  facets: ReactNode;
  /** Above the rows. */
  children: ReactNode;
}

interface NoEventsProps {
  question: Question;
  /** What was looked through, if not all that the caller may read. */
  among?: string | undefined;
  children?: ReactNode;
}

export function NoEvents({ question, among, children }: NoEventsProps) {
  const timed = question.since || question.until;
  return (
    <Empty icon={SearchX} title="No events found">
      <p>
        Nothing {among ? `among ${among}` : "that you may read"} matches{timed ? " in this time range" : ""}.
      </p>
      <div className="row">
        {timed && <button onClick={() => go(here({ since: null, until: null }))}>Search all time</button>}
        {question.filters.length > 0 && <button onClick={() => setFilters([])}>Clear the filters</button>}
        {children}
      </div>
    </Empty>
  );
}

/** Facets, the rows, and a drawer for the one that the address names. */
export function Findings<Row>({
  question,
  columns,
  rows,
  keys,
  partial,
  fields,
  describe,
  facets,
  children,
}: Props<Row>) {
  const index = keys.indexOf(useParam("event"));
  const row = rows[index];
  const event = row === undefined ? undefined : describe(row);
  const tools = ({ name: field, text: value }: Field) =>
    fields.includes(field) && (
      <>
        <IconButton
          icon={Plus}
          label={`Only this ${field}`}
          onClick={() => addFilter(question, { field, value, negated: false })}
        />
        <IconButton
          icon={Minus}
          label={`Leave out this ${field}`}
          onClick={() => addFilter(question, { field, value, negated: true })}
        />
      </>
    );
  return (
    <div className="split">
      <div className="side narrow">
        <Scroll label="Facets">{facets}</Scroll>
      </div>
      <div className="column">
        {children}
        <Grid
          label="Events"
          columns={columns}
          rows={rows}
          partial={partial}
          opened={event && index}
          onOpen={(next) => go(here({ event: keys[next] }), true)}
        />
      </div>
      {event && (
        <RowDrawer
          label="Event"
          heading={event.heading}
          json={event.json}
          tools={tools}
          onClose={() => go(here({ event: null }), true)}
        >
          {event.about}
        </RowDrawer>
      )}
    </div>
  );
}
