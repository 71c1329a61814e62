import { ScrollText } from "lucide-react";
import { useMemo } from "react";
import { hasCode } from "../../api/http.ts";
import { useAsk } from "../../api/run.ts";
import { go, here, useParam } from "../../lib/route.ts";
import { caption, counted, formatCount, matches } from "../../lib/text.ts";
import { Badge, Choice, Level, ParamFilter } from "../../ui/controls.tsx";
import type { GridColumn } from "../../ui/grid/columns.ts";
import { Grid } from "../../ui/grid/Grid.tsx";
import { Await, Empty, Note } from "../../ui/States.tsx";
import { levels } from "./api.ts";
import { coverageOf, stateOf, tacticsOf, type Rule } from "./rule.ts";
import { RuleDrawer } from "./RuleDrawer.tsx";

const columns: GridColumn<Rule>[] = [
  {
    name: "Level",
    width: 112,
    prose: true,
    text: ({ level }) => String(levels.indexOf(level)),
    render: ({ level }) => <Level level={level} />,
  },
  { name: "Rule", prose: true, text: ({ title, file }) => title || file },
  {
    name: "State",
    width: 132,
    prose: true,
    text: ({ state }) => state,
    render: ({ state }) => <Badge tone={stateOf(state)[1]}>{stateOf(state)[0]}</Badge>,
  },
  { name: "Kind", prose: true, text: ({ kind }) => kind },
  {
    name: "Runs on, or why not",
    prose: true,
    text: ({ state, tables, reason }) => (state === "runs" ? tables.join(", ") : reason),
  },
];

function Coverage({ rules }: { rules: Rule[] }) {
  const chosen = useParam("tactic");
  const coverage = useMemo(() => coverageOf(rules), [rules]);
  return (
    <div className="coverage" role="group" aria-label="Rules that run, by ATT&CK tactic">
      {coverage.map(({ tactic, running, total }) => (
        <button
          key={tactic}
          className={running > 0 ? "covered" : undefined}
          aria-pressed={tactic === chosen}
          onClick={() => go(here({ tactic: tactic === chosen ? null : tactic }), true)}
        >
          <span>{caption(tactic)}</span>
          <span>
            <b>{formatCount(running)}</b> of {formatCount(total)} run
          </span>
        </button>
      ))}
    </div>
  );
}

function List({ rules }: { rules: Rule[] }) {
  const [typed, state, table, tactic, id] = [
    useParam("find"),
    useParam("state"),
    useParam("table"),
    useParam("tactic"),
    useParam("id"),
  ];
  const found = useMemo(
    () =>
      rules.filter(
        (rule) =>
          (!state || rule.state === state) &&
          (!table || rule.tables.includes(table)) &&
          (!tactic || tacticsOf(rule).includes(tactic)) &&
          matches([rule.title, rule.rule_id, rule.file, ...rule.tags].join(" "), typed),
      ),
    [rules, typed, state, table, tactic],
  );
  const options = (values: string[], name: (value: string) => string) =>
    [...Map.groupBy(values.sort(), (value) => value)].map(
      ([value, { length }]) => [value, `${name(value)} (${formatCount(length)})`] as const,
    );
  const keyOf = (rule: Rule | undefined) =>
    rule && (rule.state === "invalid" ? `${rule.file} ${rule.rule_id}` : rule.rule_id);
  const opened = found.findIndex((rule) => keyOf(rule) === id);
  const rule = rules.find((each) => keyOf(each) === id);
  const running = rules.filter((each) => each.state === "runs").length;
  return (
    <div className="split">
      <div className="column">
        <div className="bar wrap">
          <ParamFilter label="Find a rule" param="find" />
          <Choice
            label="State"
            value={state}
            options={[
              ["", "Any"],
              ...options(
                rules.map((each) => each.state),
                (each) => stateOf(each)[0],
              ),
            ]}
            onChange={(next) => go(here({ state: next }))}
          />
          <Choice
            label="Table"
            value={table}
            options={[
              ["", "Any"],
              ...options(
                rules.flatMap((each) => each.tables),
                String,
              ),
            ]}
            onChange={(next) => go(here({ table: next }))}
          />
          <span className="push faint" role="status">
            {formatCount(running)} of {counted(rules.length, "rule")} run on the tables that you may read
          </span>
        </div>
        {id && !rule && <Note>The lake has no such rule now. Its alerts keep the text that it had.</Note>}
        <Coverage rules={rules} />
        {found.length > 0 ? (
          <Grid
            label="Rules"
            columns={columns}
            rows={found}
            opened={opened < 0 ? undefined : opened}
            onOpen={(index) => go(here({ id: keyOf(found[index]) }), true)}
          />
        ) : (
          <Empty icon={ScrollText} title="No rule matches">
            <a href={here({ find: null, state: null, table: null, tactic: null })}>Clear the filters</a>
          </Empty>
        )}
      </div>
      {rule && <RuleDrawer rule={rule} />}
    </div>
  );
}

export function Rules() {
  const query = useAsk<{ rules: Rule[] }>("detect/check", { body: {} });
  if (hasCode(query.error, "NOT_FOUND")) {
    return (
      <Empty icon={ScrollText} title="There are no rules that you can see">
        <p>
          Run <code>tarn detect init</code> on the server's machine for the starter rules, or put Sigma files
          in the lake's folder <code>rules</code>. The server takes them up without a restart. They show to
          administrators and to readers of <code>system.alerts</code>.
        </p>
      </Empty>
    );
  }
  return (
    <Await query={query} what="rules">
      {({ rules }) => <List rules={rules} />}
    </Await>
  );
}
