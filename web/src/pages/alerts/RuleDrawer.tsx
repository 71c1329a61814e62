import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useMemo, useState } from "react";
import { lastResult, records, type Answer } from "../../api/results.ts";
import { stream, useAsk } from "../../api/run.ts";
import { filledLeaves } from "../../api/values.ts";
import { toBars } from "../../lib/bars.ts";
import { go, here, href } from "../../lib/route.ts";
import { counted, printable } from "../../lib/text.ts";
import { isoSpan, readSpan } from "../../lib/time.ts";
import { Histogram } from "../../ui/chart/Chart.tsx";
import { Badge, Choice, Level } from "../../ui/controls.tsx";
import { leafColumn } from "../../ui/grid/columns.ts";
import { Grid } from "../../ui/grid/Grid.tsx";
import { Facts, Section } from "../../ui/layout.tsx";
import { Drawer } from "../../ui/overlays.tsx";
import { Await, Message, Note } from "../../ui/States.tsx";
import { Cost } from "../../ui/Stats.tsx";
import { TimePicker, useRange, type Range } from "../../ui/TimePicker.tsx";
import { stateOf, type Rule } from "./rule.ts";

const shownColumns = ["ts", "first_seen", "table", "fields", "count", "key"];

function Found({ answer, report }: { answer: Answer; report: string }) {
  const result = lastResult(answer);
  const columns = useMemo(
    () =>
      filledLeaves(result)
        .filter(({ name }) => shownColumns.includes(name))
        .map(leafColumn),
    [result],
  );
  const bars = useMemo(() => {
    const rows = records<{ ts?: string; first_seen?: string }>(result);
    return toBars(
      rows.map(({ ts, first_seen: first }) => ({
        time: Date.parse(ts ?? first ?? ""),
        label: report,
        count: 1,
      })),
      {},
    );
  }, [result, report]);
  return (
    <>
      <div className="row">
        <b role="status">
          {answer.cut && "More than "}
          {counted(result.rows.length, report === "alerts" ? "alert" : "match", report)}
        </b>
        <Cost stats={answer.stats} />
      </div>
      {answer.notices
        .filter(({ warning }) => warning)
        .map(({ notice }) => (
          <Note key={notice} warning>
            <Message text={notice} />
          </Note>
        ))}
      {result.rows.length === 0 ? (
        <p className="faint">The rule matches nothing that you may read in this range. Try a longer one.</p>
      ) : (
        <>
          {bars.starts.length > 1 && <Histogram label="Matches over time" bars={bars} height={96} />}
          <div className="framed" style={{ height: Math.min(result.rows.length, 8) * 26 + 44 }}>
            <Grid label="Backtest" columns={columns} rows={result.rows} />
          </div>
        </>
      )}
    </>
  );
}

function Backtest({ id }: { id: string }) {
  const range = useRange();
  const [report, setReport] = useState("matches");
  const [asked, setAsked] = useState<Range & { report: string; at: number }>();
  const query = useQuery({
    queryKey: ["backtest", id, asked],
    enabled: asked !== undefined,
    staleTime: "static",
    queryFn: ({ signal }) =>
      stream(
        "detect/run",
        {
          only: [id],
          report: asked?.report,
          stream: true,
          ...isoSpan(readSpan(asked?.since ?? "", asked?.until ?? "")),
        },
        signal,
      ),
  });
  return (
    <Section title="Backtest">
      <div className="row wrap">
        <TimePicker />
        <Choice
          label="Count"
          value={report}
          options={[
            ["matches", "Matches"],
            ["alerts", "Alerts it would raise"],
          ]}
          onChange={setReport}
        />
        <button
          className="primary"
          onClick={() => setAsked(query.isFetching ? undefined : { ...range, report, at: Date.now() })}
        >
          {!query.isFetching && <Play />}
          {query.isFetching ? "Cancel" : "Run backtest"}
        </button>
      </div>
      {asked ? (
        <Await query={query} what="matches">
          {(answer) => <Found answer={answer} report={asked.report} />}
        </Await>
      ) : (
        <p className="faint">It runs the rule over stored events, stores no alert and tells nobody.</p>
      )}
    </Section>
  );
}

function Text({ id, file }: { id: string; file: string }) {
  const query = useAsk<{ rules: Rule[] }>("detect/check", { body: { only: [id] } });
  return (
    <Section title="Definition">
      <Await query={query} what="the rule">
        {({ rules }) => (
          <pre>
            {printable(rules.find((rule) => rule.rule_id === id && rule.file === file)?.text ?? "", true)}
          </pre>
        )}
      </Await>
    </Section>
  );
}

export function RuleDrawer({ rule }: { rule: Rule }) {
  const { rule_id: id } = rule;
  const [state, tone] = stateOf(rule.state);
  return (
    <Drawer wide label="Rule" heading="Rule" onClose={() => go(here({ id: null }), true)}>
      <div className="stack">
        <div className="row">
          <Level level={rule.level} />
          <Badge tone={tone}>{state}</Badge>
          <a className="push" href={href("alerts", { rule: id, status: "all" })}>
            Its alerts
          </a>
        </div>
        <h3 className="title">{printable(rule.title || rule.file)}</h3>
        {rule.description && <p>{printable(rule.description, true)}</p>}
        {rule.reason && (
          <Note warning>
            <Message text={rule.reason} />
          </Note>
        )}
        <Facts
          pairs={[
            ["Runs on", printable(rule.tables.join(", "))],
            ["Tags", printable(rule.tags.join(", "))],
            ["Author", printable(rule.author)],
            ["File", printable(rule.file)],
          ]}
        />
      </div>
      {rule.state === "runs" && <Backtest key={id} id={id} />}
      {id && <Text id={id} file={rule.file} />}
    </Drawer>
  );
}
