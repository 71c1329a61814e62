import { useQuery } from "@tanstack/react-query";
import { Database } from "lucide-react";
import { tablesQuery } from "../../api/catalog.ts";
import { useMe } from "../../api/me.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { quoteTable } from "../../lib/sql.ts";
import { printable } from "../../lib/text.ts";
import { Tabs, useTab } from "../../ui/controls.tsx";
import { Page, Scroll } from "../../ui/layout.tsx";
import { Picker } from "../../ui/Picker.tsx";
import { Await, Empty } from "../../ui/States.tsx";
import { Files, Partitions, Snapshots, Summary } from "./Metadata.tsx";
import { Schema } from "./Schema.tsx";
import { Upkeep } from "./Upkeep.tsx";

const views = { schema: Schema, partitions: Partitions, files: Files, snapshots: Snapshots, upkeep: Upkeep };
const names = ["schema", "partitions", "files", "snapshots", "upkeep"] as const;

function Details({ table }: { table: string }) {
  const tab = useTab(names);
  const View = views[tab];
  return (
    <>
      <div className="heading">
        <div className="row">
          <h2 className="title clip">{printable(table)}</h2>
          <a
            className="button push"
            href={href("sql", { q: `SELECT *\nFROM ${quoteTable(table)}\nLIMIT 100`, run: "1" })}
          >
            Query
          </a>
          <a className="button" href={href("access", { table })}>
            Who can read it
          </a>
        </div>
        <Summary table={table} />
      </div>
      <div className="bar">
        <Tabs label="View" names={names} current={tab} onChoose={(name) => go(here({ tab: name }))} />
      </div>
      <View table={table} />
    </>
  );
}

export function Tables() {
  const me = useMe();
  const table = useParam("table");
  const query = useQuery(tablesQuery);
  return (
    <Page title="Tables">
      <div className="split">
        <div className="side narrow">
          <Await query={query} what="tables">
            {(tables) => (
              <Picker noun="table" items={tables.map((each) => ({ group: each.database, name: each.table }))}>
                {({ group, name }) => (
                  <div className="entry">
                    <a
                      href={here({ table: `${group}.${name}` })}
                      aria-current={table === `${group}.${name}` || undefined}
                    >
                      <span>{printable(name)}</span>
                    </a>
                  </div>
                )}
              </Picker>
            )}
          </Await>
        </div>
        <div className="column">
          {table ? (
            <Details key={table} table={table} />
          ) : me.administrator && !me.viewed ? (
            <Upkeep />
          ) : (
            <Scroll label="No table chosen">
              <Empty icon={Database} title="Choose a table">
                <p>See its fields and, if you may read all of it, its partitions, files and snapshots.</p>
              </Empty>
            </Scroll>
          )}
        </div>
      </div>
    </Page>
  );
}
