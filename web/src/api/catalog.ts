import { queryOptions } from "@tanstack/react-query";
import { quoteTable } from "../lib/sql.ts";
import { hasCode } from "./http.ts";
import { read, readRecords } from "./run.ts";

const fresh = 60_000;

export interface TableName {
  database: string;
  table: string;
  /** DATABASE.TABLE. */
  name: string;
}

export const tablesQuery = queryOptions({
  queryKey: ["tables"],
  staleTime: fresh,
  async queryFn({ signal }): Promise<TableName[]> {
    const rows = await readRecords<{ database_name: string; table_name: string }>("SHOW ALL TABLES", signal);
    return rows.map(({ database_name: database, table_name: table }) => ({
      database,
      table,
      name: `${database}.${table}`,
    }));
  },
});

/** Also the views of `ocsf`, which SHOW ALL TABLES leaves out. */
export const queryableQuery = queryOptions({
  queryKey: ["queryable"],
  staleTime: fresh,
  async queryFn({ client, signal }): Promise<TableName[]> {
    const tables = await client.query(tablesQuery);
    const views = await readRecords<{ table_name: string }>("SHOW TABLES IN ocsf", signal);
    const known = new Set(tables.map(({ name }) => name));
    const more = views.map(({ table_name: table }) => ({ database: "ocsf", table, name: `ocsf.${table}` }));
    return [...tables, ...more.filter(({ name }) => !known.has(name))];
  },
});

export interface TableField {
  /** Dotted, with [] after a list. */
  column_name: string;
  column_type: string;
  partitioned_by: string | null;
  indexed_as: string | null;
  comment: string | null;
}

export function fieldsQuery(table: string) {
  return queryOptions({
    queryKey: ["fields", table],
    staleTime: fresh,
    queryFn: ({ signal }) => readRecords<TableField>(`SHOW FIELDS FROM ${quoteTable(table)}`, signal),
  });
}

export type Sight = "whole" | "filtered" | "none";

/** How much of a table the caller may read. Only a reader of all of it gets its metadata tables. */
export function sightQuery(table: string) {
  return queryOptions({
    queryKey: ["sight", table],
    staleTime: fresh,
    async queryFn({ signal }): Promise<Sight> {
      try {
        const { stats } = await read(`SELECT 1 FROM ${quoteTable(table)} LIMIT 0`, signal);
        return stats?.bytes_scanned === undefined ? "filtered" : "whole";
      } catch (error) {
        if (hasCode(error, "PERMISSION_DENIED")) return "none";
        throw error;
      }
    },
  });
}
