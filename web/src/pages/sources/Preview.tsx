import { useMutation } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { ask } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { fieldsOf } from "../../api/values.ts";
import { counted, formatCount, printable } from "../../lib/text.ts";
import { Choice } from "../../ui/controls.tsx";
import { FieldList } from "../../ui/FieldList.tsx";
import { Facts, Scroll, Section } from "../../ui/layout.tsx";
import { Empty, Loading, Note, Problem } from "../../ui/States.tsx";

interface Report {
  records: number;
  mapped: number;
  quarantined: number;
  dropped: number;
  rows: { table: string; line: number; columns: Record<string, unknown> }[];
  failures: { line: number; reason: string }[];
}

function Mapped({ report }: { report: Report }) {
  const [chosen, setChosen] = useState("0");
  const row = report.rows[Number(chosen)];
  const { unmapped, ...columns } = row?.columns ?? {};
  const rest = fieldsOf(unmapped);
  return (
    <>
      <Facts
        large
        pairs={[
          ["Records", formatCount(report.records)],
          ["Mapped", formatCount(report.mapped)],
          ["Would be quarantined", formatCount(report.quarantined)],
          ["Dropped", report.dropped > 0 && formatCount(report.dropped)],
        ]}
      />
      {report.failures.map(({ line, reason }, index) => (
        <Note key={index} warning>
          {line > 0 && `Line ${line}: `}
          {printable(reason)}
        </Note>
      ))}
      {row && (
        <Section
          title={`As a row of ${printable(row.table)}`}
          aside={
            report.rows.length > 1 && (
              <Choice
                label="Record"
                value={chosen}
                options={report.rows.map(
                  ({ line }, index) => [String(index), `${index + 1}, on line ${line}`] as const,
                )}
                onChange={setChosen}
              />
            )
          }
        >
          <FieldList fields={fieldsOf(columns, false)} />
        </Section>
      )}
      {rest.length > 0 && (
        <Section
          title="Kept in unmapped"
          aside={<span className="faint">{counted(rest.length, "field")} with no column</span>}
        >
          <FieldList fields={rest} />
        </Section>
      )}
    </>
  );
}

export function Preview({ source }: { source: string }) {
  const me = useMe();
  const [text, setText] = useState("");
  const trial = useMutation({
    mutationFn: () => ask<Report>(`sources/${encodeURIComponent(source)}/preview`, { body: { text } }),
  });
  return (
    <div className="split halves">
      <form
        className="column sample"
        onSubmit={(event) => {
          event.preventDefault();
          trial.mutate();
        }}
      >
        <textarea
          aria-label="Sample"
          placeholder="Paste a few records, with their header if they have one"
          spellCheck={false}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <div className="bar">
          <span className="faint">
            Nothing is stored.
            {!me.administrator && " It uses the built-in definition, without this lake's own changes."}
          </span>
          <button className="primary push" disabled={!text.trim()}>
            Preview
          </button>
        </div>
      </form>
      <Scroll label="The mapped sample" padded>
        {trial.isIdle && (
          <Empty icon={FlaskConical} title="See how a sample maps">
            <p>
              Paste records of {printable(source)} on the left, to see the OCSF fields that an ingest would
              make of them.
            </p>
          </Empty>
        )}
        {trial.isPending && <Loading />}
        {trial.isError && <Problem error={trial.error} />}
        {trial.isSuccess && <Mapped report={trial.data} />}
      </Scroll>
    </div>
  );
}
