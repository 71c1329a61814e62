import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import { tablesQuery } from "../../api/catalog.ts";
import { useMe } from "../../api/me.ts";
import { change, useRecords } from "../../api/run.ts";
import { href } from "../../lib/route.ts";
import { quoteName, quoteTable } from "../../lib/sql.ts";
import { printable } from "../../lib/text.ts";
import { Facts, Scroll } from "../../ui/layout.tsx";
import { Confirm } from "../../ui/overlays.tsx";
import { Await, Empty, Note } from "../../ui/States.tsx";

const mostTables = 40;

function FirstGrants() {
  const me = useMe();
  const name = quoteName(me.principal);
  const grants = useRecords<{ permission: string }>(`SHOW GRANTS FOR ${name}`);
  const [asking, setAsking] = useState(false);
  if (grants.data?.some(({ permission }) => permission === "SELECT") ?? true) return null;
  const sql = [
    `GRANT ALL ON DATABASE logs TO ${name};`,
    `GRANT SELECT, INSERT ON system.alerts TO ${name};`,
    `GRANT SELECT, INSERT ON system.alert_suppressions TO ${name};`,
    `GRANT SELECT ON DATABASE system TO ${name};`,
  ].join("\n");
  return (
    <Note>
      An administrator manages access, but reads nothing until granted.{" "}
      <button className="link" onClick={() => setAsking(true)}>
        Grant yourself the logs and alerts
      </button>
      {asking && (
        <Confirm
          title="Grant yourself access"
          verb="Grant"
          act={() => change(sql)}
          onClose={() => setAsking(false)}
        >
          <p>This runs the statements below, and the audit log records them.</p>
          <pre>{printable(sql, true)}</pre>
        </Confirm>
      )}
    </Note>
  );
}

export function Welcome() {
  const me = useMe();
  const tables = useQuery(tablesQuery);
  return (
    <Scroll label="How to begin">
      {me.administrator && !me.viewed && <FirstGrants />}
      <Empty icon={Search} title="Search every source at once">
        <Facts
          pairs={[
            ["An indicator", <code key="">203.0.113.66</code>],
            ["Several, even defanged", <code key="">198.51.100.0/24 evil[.]example mira</code>],
            ["A phrase", <code key="">"failed password"</code>],
            ["A query", <code key="">FROM aws_waf WHERE action = 'Denied'</code>],
          ]}
        />
        <Await query={tables} what="tables">
          {(all) => {
            const logs = all.filter(({ database }) => database === "logs").slice(0, mostTables);
            return logs.length === 0 ? (
              <p>
                You can see no log table yet. <a href={href("sources")}>Sources</a> says how logs get in, and{" "}
                <a href={href("access")}>Access</a> what you may read.
              </p>
            ) : (
              <>
                <p>Or browse a table:</p>
                <div className="row wrap">
                  {logs.map(({ name, table }) => (
                    <a
                      key={name}
                      className="button"
                      href={href("explore", { q: `FROM ${quoteTable(name)}` })}
                    >
                      {printable(table)}
                    </a>
                  ))}
                </div>
              </>
            );
          }}
        </Await>
      </Empty>
    </Scroll>
  );
}
