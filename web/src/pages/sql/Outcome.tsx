import { CircleCheck, CircleSlash, Rows3, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { useMe } from "../../api/me.ts";
import type { Answer, Result } from "../../api/results.ts";
import { go, here, useParam } from "../../lib/route.ts";
import { counted, printable } from "../../lib/text.ts";
import { Badge, Choice, Tabs } from "../../ui/controls.tsx";
import { ResultGrid } from "../../ui/grid/ResultGrid.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { Empty, Loading, Message, Note, Problem } from "../../ui/States.tsx";
import { Cost } from "../../ui/Stats.tsx";
import { Export } from "./Export.tsx";
import { Consent } from "./LinkedText.tsx";
import { ResultChart } from "./ResultChart.tsx";
import type { Run, Script } from "./useRun.ts";

function Shown({ result, chart, partial }: { result: Result; chart: boolean; partial: boolean }) {
  if (result.drawing) {
    return (
      <Scroll label="Plan" padded>
        <pre className="plan">{printable(result.rows.map((row) => row.join(" ")).join("\n"), true)}</pre>
      </Scroll>
    );
  }
  if (result.rows.length === 0) {
    return (
      <Empty icon={Rows3} title="No rows">
        <p>The query ran, and nothing that you may read meets its conditions.</p>
      </Empty>
    );
  }
  return chart ? (
    <ResultChart result={result} />
  ) : (
    <ResultGrid label="Result" result={result} partial={partial} />
  );
}

interface Props {
  script: Script;
  answer: Answer;
  /** The editor has changed since. */
  edited: boolean;
  onAllow: (sql: string) => void;
}

function Ended({ script, answer, edited, onAllow }: Props) {
  const me = useMe();
  const { results, error, notices, stats } = answer;
  const [chosen, setChosen] = useState(results.length - 1);
  const view = useParam("view") === "chart" ? "chart" : "rows";
  const result = results[chosen];
  const guarded = script.read_only && !me.viewed && error?.message.includes("may only read");
  const rows = result && !result.drawing;
  return (
    <>
      {result && (
        <div className="bar">
          {rows && (
            <Tabs
              label="View"
              names={["rows", "chart"]}
              current={view}
              onChoose={(name) => go(here({ view: name }), true)}
            />
          )}
          {results.length > 1 && (
            <Choice
              label="Result"
              value={String(chosen)}
              options={results.map(
                (_, index) => [String(index), `${index + 1} of ${results.length}`] as const,
              )}
              onChange={(index) => setChosen(Number(index))}
            />
          )}
          {rows && <b role="status">{counted(result.rows.length, "row")}</b>}
          <Cost stats={stats} />
          {edited && (
            <Badge tone="warn" title={script.sql}>
              of the text before your changes
            </Badge>
          )}
          <span className="push" />
          {rows && results.length === 1 && !error && !me.viewed && <Export script={script} />}
        </div>
      )}
      {guarded ? (
        <Consent sql={script.sql} onAllow={() => onAllow(script.sql)} />
      ) : (
        error && <Problem error={error}>{result && <span>The rows below may be incomplete.</span>}</Problem>
      )}
      {answer.cut && (
        <Note warning>
          The browser takes no more rows, so the rest of the script was cancelled. Add a LIMIT, or export the
          query to get all.
        </Note>
      )}
      {(notices.length > 0 || stats?.warnings?.[0]) && (
        <div className="notes" tabIndex={0} role="region" aria-label="Notices and advice">
          {notices.map(({ notice, warning }, index) => (
            <Note key={index} warning={warning}>
              <Message text={notice} />
            </Note>
          ))}
          {stats?.warnings?.map((advice, index) => (
            <Note key={index}>
              <b>To scan less: </b>
              <Message text={advice} />
            </Note>
          ))}
        </div>
      )}
      {result ? (
        <Shown result={result} chart={view === "chart"} partial={answer.cut} />
      ) : (
        !error && <Empty icon={CircleCheck} title="Done" />
      )}
    </>
  );
}

export function Outcome({ run, ...rest }: { run: Run | undefined } & Pick<Props, "edited" | "onAllow">) {
  switch (run?.state) {
    case undefined:
      return (
        <Empty icon={SquareTerminal} title="Run a query">
          <p>
            Write it above, or pick a table on the left. A condition on a partition or an indexed field skips
            most files.
          </p>
        </Empty>
      );
    case "running":
      return <Loading>Running… {run.rows > 0 && `${counted(run.rows, "row")} so far`}</Loading>;
    case "cancelled":
      return (
        <Empty icon={CircleSlash} title="Cancelled">
          <p>The server has stopped it. Statements that had ended stay done.</p>
        </Empty>
      );
    case "failed":
      return <Problem error={run.error} />;
    case "ended":
      return <Ended script={run.script} answer={run.answer} {...rest} />;
  }
}
