import { useMutation, useQueryClient } from "@tanstack/react-query";
import { CircleCheck, Lock, Wrench } from "lucide-react";
import { useState } from "react";
import { ask, hasCode } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { change, useAsk } from "../../api/run.ts";
import { href } from "../../lib/route.ts";
import { capital, caption, counted, formatSize, printable } from "../../lib/text.ts";
import { Badge, type Tone } from "../../ui/controls.tsx";
import { Scroll, Section, Table } from "../../ui/layout.tsx";
import { Confirm } from "../../ui/overlays.tsx";
import { Await, Empty, Loading, Message, Note, Problem } from "../../ui/States.tsx";

type Advice = Record<"table" | "finding" | "detail" | "statement", string>;
type Fault = Record<"table" | "file" | "cause", string>;
type Task = Record<"table" | "task" | "status" | "detail", string>;

const tones: Record<string, Tone> = { done: "good", due: "accent", failed: "bad" };

function Good({ children }: { children: string }) {
  return (
    <p className="row" role="status">
      <CircleCheck className="good-text" />
      {children}
    </p>
  );
}

function Faults({ faults }: { faults: Fault[] }) {
  return faults.map(({ table, file, cause }, index) => (
    <Note key={index} warning>
      {printable([table, file, cause].filter(Boolean).join(": "))}
    </Note>
  ));
}

function Tasks({ tasks }: { tasks: Task[] }) {
  if (tasks.length === 0) return <Good>No upkeep is due.</Good>;
  return (
    <div className="framed">
      <Table label="Tasks" head={["Table", "Task", "State", "Detail"]}>
        {tasks.map(({ table, task, status, detail }, index) => (
          <tr key={index}>
            <td>{printable(table)}</td>
            <td>{caption(task)}</td>
            <td>
              <Badge tone={tones[status] ?? "plain"}>{caption(status)}</Badge>
            </td>
            <td className="wide wraps">{printable(detail)}</td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

function AdviceList({ tables }: { tables: string[] }) {
  const query = useAsk<{ advice: Advice[]; failures: Fault[] }>("advise", { body: { tables } });
  const [chosen, setChosen] = useState<Advice>();
  return (
    <Section title="Advice">
      <Await query={query} what="advice">
        {({ advice, failures }) => (
          <>
            <Faults faults={failures} />
            {advice.length + failures.length === 0 && <Good>Nothing makes it slow or large.</Good>}
            {advice.map((each, index) => (
              <div key={index} className="card stack">
                <div className="row">
                  <Badge tone="warn">{caption(each.finding)}</Badge>
                  <a href={href("tables", { table: each.table })}>{printable(each.table)}</a>
                  {!each.statement.startsWith("tarn ") && (
                    <button className="push" onClick={() => setChosen(each)}>
                      Apply…
                    </button>
                  )}
                </div>
                <p>
                  <Message text={each.detail} />
                </p>
                <pre>{printable(each.statement, true)}</pre>
              </div>
            ))}
          </>
        )}
      </Await>
      {chosen && (
        <Confirm
          title="Apply the advice"
          verb="Run it"
          act={() => change(chosen.statement)}
          report={({ notices }) => notices.map(({ notice }, index) => <p key={index}>{printable(notice)}</p>)}
          onClose={() => setChosen(undefined)}
        >
          <pre>{printable(chosen.statement, true)}</pre>
          <p className="faint">It runs under your grants, and is safe beside ingest and queries.</p>
        </Confirm>
      )}
    </Section>
  );
}

const useDue = (tables: string[], enabled = true) =>
  useAsk<{ tasks: Task[] }>("maintain", { body: { tables, dry_run: true } }, enabled);

function Maintenance({ tables }: { tables: string[] }) {
  const client = useQueryClient();
  const due = useDue(tables);
  const run = useMutation({
    mutationFn: () => ask<{ tasks: Task[] }>("maintain", { body: { tables } }),
    onSettled: () => void client.invalidateQueries(),
  });
  const button = (
    <button className="primary push" disabled={run.isPending || due.isPending} onClick={() => run.mutate()}>
      <Wrench />
      Run upkeep
    </button>
  );
  return (
    <Section title={run.isSuccess ? "Upkeep that was done" : "Upkeep that is due"} aside={button}>
      {run.isError && <Problem error={run.error} />}
      {run.isPending && <Loading>Running upkeep. Queries and ingest go on meanwhile…</Loading>}
      {run.isSuccess && <Tasks tasks={run.data.tasks} />}
      {(run.isIdle || run.isError) && (
        <Await query={due} what="what is due">
          {({ tasks }) => <Tasks tasks={tasks} />}
        </Await>
      )}
    </Section>
  );
}

function Verification({ tables }: { tables: string[] }) {
  const run = useMutation({
    mutationFn: () =>
      ask<{ files: number; bytes: number; problems: Fault[] }>("verify", { body: { tables } }),
  });
  const button = (
    <button className="push" disabled={run.isPending} onClick={() => run.mutate()}>
      Verify
    </button>
  );
  return (
    <Section title="Integrity" aside={button}>
      {run.isIdle && <p className="faint">Verifying reads every file, and changes nothing.</p>}
      {run.isPending && <Loading>Reading every file…</Loading>}
      {run.isError && <Problem error={run.error} />}
      {run.isSuccess && <Faults faults={run.data.problems} />}
      {run.data?.problems.length === 0 && (
        <Good>{`No fault in ${counted(run.data.files, "file")}, of ${formatSize(run.data.bytes)}.`}</Good>
      )}
    </Section>
  );
}

/** Of one table, or of the whole lake. */
export function Upkeep({ table }: { table?: string }) {
  const me = useMe();
  const tables = table ? [table] : [];
  const due = useDue(tables, me.administrator && !me.viewed);
  if (!me.administrator || me.viewed) {
    return (
      <Empty icon={Lock} title="Upkeep is for administrators">
        <p>
          If you may alter this table, <code>OPTIMIZE</code> and <code>VACUUM</code> work in{" "}
          <a href={href("sql")}>SQL</a>.
        </p>
      </Empty>
    );
  }
  if (due.error && hasCode(due.error, "UNSUPPORTED", "NOT_FOUND", "PERMISSION_DENIED")) {
    return (
      <Empty icon={Wrench} title="It takes no upkeep">
        <p>{capital(printable(due.error.message))}.</p>
      </Empty>
    );
  }
  return (
    <Scroll label="Upkeep" padded>
      {!table && <h2 className="title">The whole lake</h2>}
      <Maintenance tables={tables} />
      <AdviceList tables={tables} />
      <Verification tables={tables} />
    </Scroll>
  );
}
