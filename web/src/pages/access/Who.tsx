import { useQuery } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { tablesQuery } from "../../api/catalog.ts";
import { useMe } from "../../api/me.ts";
import { useRecords } from "../../api/run.ts";
import { viewAs } from "../../api/session.ts";
import { go, href, useParam } from "../../lib/route.ts";
import { quoteName, quoteTable } from "../../lib/sql.ts";
import { caption, printable } from "../../lib/text.ts";
import { Badge } from "../../ui/controls.tsx";
import { Facts, Scroll, Section, Table } from "../../ui/layout.tsx";
import { Picker } from "../../ui/Picker.tsx";
import { Await, Note } from "../../ui/States.tsx";
import { usePrincipals, type Principal } from "./principals.ts";
import { Reach } from "./Reach.tsx";

type Grant = Record<
  "grantee" | "permission" | "object" | "column_name" | "filter_name" | "grant_option",
  string | null
>;

function Grants({ about }: { about: string }) {
  const me = useMe();
  const query = useRecords<Grant>(`SHOW GRANTS ${about}`);
  const filters = useRecords<Record<"table_name" | "filter_name" | "definition", string>>(
    "SHOW DATA FILTERS",
    me.administrator,
  );
  const definitionOf = ({ object, filter_name: name }: Grant) =>
    filters.data?.find(
      (filter) =>
        filter.filter_name === name && object?.replaceAll('"', "") === filter.table_name.replaceAll('"', ""),
    )?.definition;
  return (
    <Section title="Grants">
      <Await query={query} what="grants">
        {(grants) => {
          const lines = Map.groupBy(grants, (grant) => JSON.stringify({ ...grant, permission: "" }));
          return grants.length === 0 ? (
            <p className="faint">
              There are none. In <a href={href("sql")}>SQL</a>, <code>GRANT SELECT ON table TO name</code>{" "}
              makes one.
            </p>
          ) : (
            <div className="framed">
              <Table label="Grants" head={["To", "On", "Permissions", "Limited to"]}>
                {[...lines].map(
                  ([key, [grant, ...more]]) =>
                    grant && (
                      <tr key={key}>
                        <td>{printable(grant.grantee ?? "")}</td>
                        <td>{printable(grant.object ?? "The lake")}</td>
                        <td className="wraps">
                          {[grant, ...more].map(({ permission }) => permission).join(", ")}{" "}
                          {grant.grant_option === "true" && <Badge>may pass on</Badge>}
                        </td>
                        <td className="wide wraps">
                          {grant.filter_name && (
                            <Badge tone="warn">filter {printable(grant.filter_name)}</Badge>
                          )}{" "}
                          <code>{printable(grant.column_name ?? definitionOf(grant) ?? "")}</code>
                        </td>
                      </tr>
                    ),
                )}
              </Table>
            </div>
          );
        }}
      </Await>
    </Section>
  );
}

function OfPrincipal({ principal, tables }: { principal: Principal; tables: string[] }) {
  const me = useMe();
  const { name, kind, roles, policies } = principal;
  const view = () => {
    viewAs(name);
    go(href("explore"));
  };
  return (
    <>
      <div className="stack">
        <div className="row">
          <h2 className="title clip">{printable(name)}</h2>
          <Badge>{caption(kind)}</Badge>
          {me.administrator && !me.viewed && name !== me.principal && (
            <button className="primary push" onClick={view}>
              <Eye />
              View as {printable(name)}
            </button>
          )}
        </div>
        <Facts
          pairs={[
            ["Roles", printable(roles ?? "None")],
            ["Own policies", printable(policies ?? "None")],
          ]}
        />
      </div>
      <Grants about={`FOR ${quoteName(name)}`} />
      <Reach
        title="What they can read"
        varying="table"
        pairs={tables.map((table) => ({ table, principal: name }))}
      />
    </>
  );
}

export function Who() {
  const me = useMe();
  const [table, chosen] = [useParam("table"), useParam("principal", me.principal)];
  const principals = usePrincipals();
  const tables = useQuery(tablesQuery).data?.map(({ name }) => name) ?? [];
  return (
    <Await query={principals} what="principals">
      {(all) => {
        // Only an administrator may ask about another.
        const askable = all.filter(({ name }) => me.administrator || name === me.principal);
        const principal = askable.find(({ name }) => name === chosen);
        const items = [
          ...askable.map(({ kind, name }) => ({ group: `${kind}s`, name })),
          ...tables.map((name) => ({ group: "tables", name })),
        ];
        return (
          <div className="split">
            <div className="side narrow">
              <Picker noun="name" items={items}>
                {({ group, name }) => (
                  <div className="entry">
                    <a
                      href={href("access", { [group === "tables" ? "table" : "principal"]: name })}
                      aria-current={
                        (group === "tables" ? table === name : !table && chosen === name) || undefined
                      }
                    >
                      <span>{printable(name)}</span>
                    </a>
                  </div>
                )}
              </Picker>
            </div>
            <Scroll key={table || chosen} label="Access" padded>
              {table ? (
                <>
                  <h2 className="title">{printable(table)}</h2>
                  {!me.administrator && <Note>Only an administrator sees what others may read.</Note>}
                  <Reach
                    title="Who can read it"
                    varying="principal"
                    pairs={askable.map(({ name }) => ({ table, principal: name }))}
                  />
                  <Grants about={`ON ${quoteTable(table)}`} />
                </>
              ) : principal ? (
                <OfPrincipal principal={principal} tables={tables} />
              ) : (
                <Note>You can see no user or role of that name. Choose one on the left.</Note>
              )}
            </Scroll>
          </div>
        );
      }}
    </Await>
  );
}
