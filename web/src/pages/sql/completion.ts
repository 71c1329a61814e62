import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { TableField, TableName } from "../../api/catalog.ts";
import { fieldNames, quoteName, quoteTable, splitField } from "../../lib/sql.ts";

export interface Schema {
  tables: () => Promise<TableName[]>;
  fields: (table: string) => Promise<TableField[]>;
}

const mostTables = 8;
const name = String.raw`(?:"[^"]+"|\w+)`;
const mention = new RegExp(
  String.raw`(?:\b(?:from|join|into|update|table|describe|summarize|optimize|vacuum|on)\s+|,\s*)(${name}(?:\.${name})?)(?=(?:\s+(?:as\s+)?(\w+))?)`,
  "gi",
);

function plain(text: string): string {
  return text.replaceAll('"', "").toLowerCase();
}

/** The tables that the text names, each with what may stand before a dot for it. */
function tablesIn(
  sql: string,
  tables: readonly TableName[],
  database: string,
): { table: string; handles: string[] }[] {
  const known = new Map(tables.map((table) => [table.name.toLowerCase(), table]));
  return [...sql.matchAll(mention)].flatMap(([, written = "", alias = ""]) => {
    const table = known.get(plain(written.includes(".") ? written : `${database}.${written}`));
    return table ? [{ table: table.name, handles: [alias, table.table, table.name].map(plain) }] : [];
  });
}

function fieldOptions(fields: readonly TableField[], parent: string): Completion[] {
  const start = parent && `${parent}.`;
  const known = fieldNames(fields);
  return fields.flatMap(
    ({ column_name: full, column_type: type, partitioned_by: partition, indexed_as: indexed }) => {
      const rest = full.slice(start.length);
      if (!full.toLowerCase().startsWith(start) || rest.includes("[]")) return [];
      const apply = splitField(full, known)
        .slice(start ? splitField(full.slice(0, start.length), known).length - 1 : 0)
        .map((part, index) => quoteName(part, index > 0 || start !== ""))
        .join(".");
      const detail = [type.toLowerCase(), partition && "partition", indexed && "indexed"]
        .filter(Boolean)
        .join(" · ");
      return [{ label: rest, apply, detail, type: "property", boost: partition || indexed ? 3 : 2 }];
    },
  );
}

/** The names that may follow `before`, which ends where the present word starts. */
export async function namesAfter(
  before: string,
  sql: string,
  database: string,
  schema: Schema,
): Promise<Completion[]> {
  const tables = await schema.tables();
  const parent = plain(
    new RegExp(String.raw`((?:${name}\.)+)$`).exec(before.slice(-500))?.[1]?.slice(0, -1) ?? "",
  );
  const inDatabase = tables.filter((table) => table.database.toLowerCase() === parent);
  if (inDatabase.length > 0)
    return inDatabase.map(({ table }) => ({ label: table, apply: quoteName(table, true), type: "class" }));

  const tableOptions = tables.map((table): Completion => {
    const label = table.database === database ? table.table : table.name;
    return {
      label,
      apply: quoteTable(label),
      detail: "table",
      type: "class",
      boost: table.database === database ? 1 : 0,
    };
  });
  if (/\b(from|join|into|update|describe)\s+$/i.test(before.slice(-500)))
    return tableOptions.map((option) => ({ ...option, boost: 9 + (option.boost ?? 0) }));

  const named = tablesIn(sql, tables, database).slice(0, mostTables);
  const options = await Promise.all(
    named.map(async ({ table, handles }) => {
      const handle = handles.find((each) => each && `${parent}.`.startsWith(`${each}.`));
      return fieldOptions(await schema.fields(table), handle ? parent.slice(handle.length + 1) : parent);
    }),
  );
  const fields = [...new Map(options.flat().map((option) => [option.label, option])).values()];
  return parent ? fields : [...fields, ...tableOptions];
}

export async function complete(
  context: CompletionContext,
  database: string,
  schema: Schema,
): Promise<CompletionResult | null> {
  if (/String|Comment/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
  const from = context.matchBefore(/\w*/)?.from ?? context.pos;
  const before = context.state.sliceDoc(0, from);
  if (from === context.pos && !before.endsWith(".") && !context.explicit) return null;
  // The schema's browser shows why, if it cannot be read.
  const options = await namesAfter(before, context.state.doc.toString(), database, schema).catch(() => []);
  return { from, options, validFor: /^\w*$/ };
}
