import { useQuery } from "@tanstack/react-query";
import { ShieldQuestion } from "lucide-react";
import { useId } from "react";
import { tablesQuery } from "../../api/catalog.ts";
import { hasCode } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { useRecords } from "../../api/run.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { capital, caption, printable } from "../../lib/text.ts";
import { Badge, Choice } from "../../ui/controls.tsx";
import { Scroll, Section, Table } from "../../ui/layout.tsx";
import { textIn } from "../../ui/overlays.tsx";
import { Await, Empty } from "../../ui/States.tsx";
import { explainSql, permissions, usePrincipals, type Step } from "./principals.ts";
import { Verdict } from "./Reach.tsx";

function Explanation({ steps }: { steps: Step[] }) {
  const me = useMe();
  const decision = steps.at(-1);
  if (!decision) return null;
  return (
    <>
      <div className="card stack" role="status">
        <div className="row">
          <Verdict step={decision} />
          <b>{printable(capital(decision.detail))}</b>
        </div>
        {decision.remedy && (
          <>
            <p>{me.administrator ? "This would allow it:" : "An administrator can allow it with:"}</p>
            <pre>{printable(decision.remedy, true)}</pre>
            {me.administrator && !me.viewed && (
              <a href={href("sql", { q: decision.remedy })}>Open it in SQL</a>
            )}
          </>
        )}
      </div>
      <Section title="What was checked">
        <div className="framed">
          <Table label="Checks" head={["Check", "Result", "Detail"]}>
            {steps.slice(0, -1).map(({ check, result, detail, remedy }, index) => (
              <tr key={index}>
                <td>{caption(check)}</td>
                <td>
                  <Badge tone={result === "allowed" ? "good" : result === "denied" ? "bad" : "plain"}>
                    {caption(result)}
                  </Badge>
                </td>
                <td className="wide wraps">
                  {printable(detail)}
                  {remedy && remedy !== decision.remedy && <pre>{printable(remedy, true)}</pre>}
                </td>
              </tr>
            ))}
          </Table>
        </div>
      </Section>
    </>
  );
}

export function Why() {
  const me = useMe();
  const list = useId();
  const [principal, permission, table] = [
    useParam("principal", me.principal),
    useParam("permission", "SELECT"),
    useParam("table"),
  ];
  const names = usePrincipals().data?.map(({ name }) => name) ?? [];
  const tables = useQuery(tablesQuery).data ?? [];
  const query = useRecords<Step>(explainSql(permission, table, principal), table !== "");
  return (
    <>
      <form
        className="bar wrap"
        onSubmit={(event) => {
          event.preventDefault();
          go(here({ table: textIn(new FormData(event.currentTarget), "table") }));
        }}
      >
        <Choice
          label="Who"
          value={principal}
          options={me.administrator ? names : [me.principal]}
          onChange={(next) => go(here({ principal: next }))}
        />
        <Choice
          label="Permission"
          value={permission}
          options={permissions}
          onChange={(next) => go(here({ permission: next }))}
        />
        <label className="choice">
          <span>Table</span>
          <input
            key={table}
            name="table"
            list={list}
            required
            size={32}
            placeholder="database.table"
            autoComplete="off"
            defaultValue={table}
          />
        </label>
        <datalist id={list}>
          {tables.slice(0, 1000).map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <button className="primary">Explain</button>
      </form>
      <Scroll label="Explanation" padded>
        {table === "" ? (
          <Empty icon={ShieldQuestion} title="Name a table">
            <p>
              A request passes two locks: an identity policy, and a grant. This shows each, and the statement
              that would change the answer.
            </p>
          </Empty>
        ) : hasCode(query.error, "NOT_FOUND") && !me.administrator ? (
          <Empty icon={ShieldQuestion} title={`You can see no ${printable(table)}`}>
            <p>
              It does not exist, or you have no grant on it: the two look alike on purpose. An administrator
              finds the true reason in the audit log.
            </p>
          </Empty>
        ) : (
          <Await query={query} what="the decision">
            {(steps) => <Explanation steps={steps} />}
          </Await>
        )}
      </Scroll>
    </>
  );
}
