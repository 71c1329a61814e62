import { useQuery, useQueryClient } from "@tanstack/react-query";
import { tablesQuery } from "../../api/catalog.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { quoteTable } from "../../lib/sql.ts";
import { printable } from "../../lib/text.ts";
import { Tabs, useTab } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Await } from "../../ui/States.tsx";
import { sourceOf, useSources } from "./activity.ts";
import { Flow } from "./Flow.tsx";
import { Overview } from "./Overview.tsx";
import { Preview } from "./Preview.tsx";
import { Quarantine } from "./Quarantine.tsx";

const views = { activity: Flow, quarantine: Quarantine, preview: Preview };

export function Sources() {
  const client = useQueryClient();
  const source = useParam("source");
  const asked = useTab(["activity", "quarantine", "preview"]);
  const sources = useSources();
  const tables = useQuery({ ...tablesQuery, refetchOnMount: "always" });
  const logs = tables.data?.filter(({ database }) => database === "logs").map(({ table }) => table) ?? [];
  const filled = logs.includes(source);
  const tab = filled ? asked : "preview";
  const View = views[tab];
  return (
    <Page
      title="Sources"
      bar={
        !source ? (
          <button className="push" onClick={() => void client.invalidateQueries()}>
            Refresh
          </button>
        ) : (
          <>
            <b className="clip crumb">{printable(source)}</b>
            {filled && (
              <Tabs
                label="View"
                names={["activity", "quarantine", "preview"]}
                current={tab}
                onChoose={(name) => go(here({ tab: name, reason: null }))}
              />
            )}
            <span className="push" />
            {filled && (
              <a className="button" href={href("explore", { q: `FROM ${quoteTable(`logs.${source}`)}` })}>
                Explore its events
              </a>
            )}
            <a className="button" href={href("sources")}>
              All sources
            </a>
          </>
        )
      }
    >
      <Await query={tables} what="sources">
        {() => (
          <Await query={sources} what="sources">
            {({ sources: all }) =>
              source ? (
                <View key={source} source={source} />
              ) : (
                <Overview sources={all} tables={logs.filter((table) => sourceOf(table, all))} />
              )
            }
          </Await>
        )}
      </Await>
    </Page>
  );
}
