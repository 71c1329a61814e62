import { queryOptions, useQuery } from "@tanstack/react-query";
import { sightQuery, tablesQuery } from "../../api/catalog.ts";
import { readRecords, useAsk } from "../../api/run.ts";
import { quoteTable } from "../../lib/sql.ts";

export interface Source {
  name: string;
  description: string;
}

/** What a table took in over five minutes. Lags are in milliseconds. */
export interface Arrival {
  time: number;
  events: number;
  least: number;
  greatest: number;
}

export const arrivalPeriod = 300_000;

export const useSources = () => useAsk<{ sources: Source[] }>("sources");

/** A source with several tables names each SOURCE_KIND. */
export function sourceOf(table: string, sources: readonly Source[]): Source | undefined {
  return (
    sources.find(({ name }) => name === table) ?? sources.findLast(({ name }) => table.startsWith(`${name}_`))
  );
}

function arrivalsQuery(table: string, enabled: boolean) {
  const sql = `SELECT epoch_ms(ts) AS time, events, least_lag_ms, greatest_lag_ms FROM ${quoteTable(table, "$arrivals")} ORDER BY 1`;
  return queryOptions({
    queryKey: ["arrivals", table],
    enabled,
    async queryFn({ signal }): Promise<Arrival[]> {
      const rows = await readRecords<Record<"time" | "events" | "least_lag_ms" | "greatest_lag_ms", string>>(
        sql,
        signal,
      );
      return rows.map((row) => ({
        time: Number(row.time),
        events: Number(row.events),
        least: Number(row.least_lag_ms),
        greatest: Number(row.greatest_lag_ms),
      }));
    },
  });
}

/** `arrivals` stays pending unless the sight is whole. */
export function useArrivals(source: string) {
  const sight = useQuery(sightQuery(`logs.${source}`));
  return { sight, arrivals: useQuery(arrivalsQuery(`logs.${source}`, sight.data === "whole")) };
}

/** Undefined until that is known. */
export function useReadsQuarantine(): boolean | undefined {
  const listed = useQuery(tablesQuery).data?.some(({ name }) => name === "system.quarantine");
  const sight = useQuery({ ...sightQuery("system.quarantine"), enabled: listed === true });
  return listed && (sight.isPending ? undefined : sight.data !== "none");
}
