import { iso, type Span } from "./time.ts";

// Whatever comes from a log, an address or a name goes into SQL through these.

const reserved = new Set(
  `all alter analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by
  case cast check collate collation column columns concurrently constraint create cross data database databases
  default deferrable desc describe distinct do else end except exists extended false fetch filter for foreign
  formatted freeze from full generated glob grant group having if ilike in initially inner intersect into is
  isnull join lambda lateral leading left like limit location map natural not notnull null offset on only or order
  outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right
  role schema select semi server show similar some struct summarize symmetric table tables tablesample then to
  trailing true try_cast union unique unpack unpivot user using variadic verbose when where window with
  workgroup`.split(/\s+/),
);

/** After a dot, any word may be a name. */
export function quoteName(name: string, afterDot = false): string {
  const plain = /^[a-z_][a-z0-9_]*$/.test(name) && (afterDot || !reserved.has(name));
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

export function quotePath(path: readonly string[]): string {
  return path.map((name, index) => quoteName(name, index > 0)).join(".");
}

export function fieldNames(fields: readonly { column_name: string }[]): Set<string> {
  return new Set(fields.map(({ column_name }) => column_name));
}

/** The names in a field's dotted one. A dot parts two only after another field, since a name may have dots too. */
export function splitField(name: string, known: ReadonlySet<string>): string[] {
  const names: string[] = [];
  let start = 0;
  for (const { index } of name.matchAll(/\./g)) {
    const outer = name.slice(0, index).replace(/(\[\])+$/, "");
    if (!known.has(outer)) continue;
    names.push(name.slice(start, index));
    start = index + 1;
  }
  return [...names, name.slice(start)];
}

export function quoteText(text: string): string {
  // SQL text may hold no NUL.
  const quoted = `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
  return text.includes("\0") ? `(${quoted})` : quoted;
}

/** `table` is DATABASE.TABLE. With `suffix`, such as "$files", one of its metadata tables. */
export function quoteTable(table: string, suffix = ""): string {
  const dot = table.indexOf(".");
  return quotePath(dot < 0 ? [table + suffix] : [table.slice(0, dot), table.slice(dot + 1) + suffix]);
}

export function within(column: string, { since, until }: Span): string[] {
  return [
    ...(since === undefined ? [] : [`${column} >= ${quoteText(iso(since))}`]),
    ...(until === undefined ? [] : [`${column} < ${quoteText(iso(until))}`]),
  ];
}

export function where(conditions: readonly string[]): string {
  return conditions.length > 0 ? `\nWHERE ${conditions.join("\n  AND ")}` : "";
}

/** The start of the bar that the time in `column` falls in, in milliseconds. */
export function barOf(column: string, width: number): string {
  return `(floor(epoch_ms(${column}) / ${width}) * ${width})::BIGINT`;
}

/** Ends the statements that the console writes by itself, which the history leaves out. */
export const ownMark = " /* console */";

/** The text with its comments blanked, and its strings and quoted names as underscores, each in its place. */
export function outline(sql: string): string {
  return sql.replace(/'[^']*'|"[^"]*"|(?<!\w)\$(\w*)\$[^]*?\$\1\$|--[^\n]*|\/\*[^]*?\*\//g, (part) =>
    (/^['"$]/.test(part) ? "_" : " ").repeat(part.length),
  );
}

/** Asks for the plan of each of the script's statements, so that none of them runs. */
export function explained(script: string): string {
  const statements = [...outline(script).matchAll(/[^;\s][^;]*/g)];
  return statements
    .map(({ 0: { length }, index }) => `EXPLAIN ${script.slice(index, index + length)}`)
    .join("\n;");
}

/** Whether the query itself, and not only a subquery or a window, has ORDER BY. */
export function isOrdered(sql: string): boolean {
  let depth = 0;
  for (const [word] of outline(sql).matchAll(/[()]|\border\s+by\b/gi)) {
    if (word.length > 1 && depth === 0) return true;
    depth += Number(word === "(") - Number(word === ")");
  }
  return false;
}
