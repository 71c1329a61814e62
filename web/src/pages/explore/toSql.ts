import type { TableField } from "../../api/catalog.ts";
import { fieldNames, quotePath, quoteTable, quoteText, splitField, where, within } from "../../lib/sql.ts";
import type { Span } from "../../lib/time.ts";
import type { Hit } from "./search.ts";
import type { Filter } from "./state.ts";

/** Longer values reach the timeline only in part. */
const longestWhole = 150;

/** The timeline's own, even if a table has a column of that name. */
const timelineFields = ["table", "indicator"];

function oneOf(values: readonly string[]): string {
  return values.length === 1 ? `= ${quoteText(values[0] ?? "")}` : `IN (${values.map(quoteText).join(", ")})`;
}

/** Several values of one field are alternatives. `expression` gives a field's SQL. */
export function filterConditions(
  filters: readonly Filter[],
  expression: (field: string) => string,
): string[] {
  const groups = Map.groupBy(filters, ({ field, negated }) => `${Number(negated)}${field}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const sql = expression(first.field);
    const values = group.map(({ value }) => value);
    return first.negated
      ? values.map((value) => `${sql} IS DISTINCT FROM ${quoteText(value)}`)
      : [`${sql} ${oneOf(values)}`];
  });
}

function hasText(column: string, texts: Iterable<string>): string[] {
  return [...texts].map((text) => `contains(lower(${column}::VARCHAR), ${quoteText(text.toLowerCase())})`);
}

function longestStretch(excerpt: string): string {
  return excerpt
    .split(/…|^\.{3}|\.{3}$/)
    .reduce((longest, part) => (part.length > longest.length ? part : longest));
}

function matchConditions(name: string, hits: readonly Hit[], fields: readonly TableField[]): string[] {
  const values = [...new Set(hits.flatMap(({ matched }) => matched[name] ?? []))];
  const field = fields.find(({ column_name }) => column_name.replaceAll("[]", "") === name);
  const [list = "", member, deeper] = field?.column_name.split("[].") ?? [];
  const known = fieldNames(fields);
  const root = quotePath(splitField(name, known).slice(0, 1));
  if (values.some((value) => value.length > longestWhole || value.includes("…"))) {
    // An indicator may be a network or defanged, and an excerpt may have had its escapes undone.
    const indicators = hits.flatMap(({ indicator }) => indicator.split(", "));
    return hasText(root, new Set([...indicators, ...values.map(longestStretch)]));
  }
  if (!field || deeper !== undefined) return hasText(root, values);
  const path = quotePath(splitField(list, known));
  if (member === undefined && !field.column_type.endsWith("[]")) return [`${path} ${oneOf(values)}`];
  const items =
    member === undefined ? path : `transform(${path}, item -> ${quotePath(["item", ...member.split(".")])})`;
  return values.map((value) => `contains(${items}, ${quoteText(value)})`);
}

/** A query for one table's part of a timeline, by the values that the search found there. */
export function timelineSql(
  table: string,
  hits: readonly Hit[],
  fields: readonly TableField[],
  span: Span,
  filters: readonly Filter[],
): string {
  const known = fieldNames(fields);
  const time = known.has("ts")
    ? "ts"
    : fields.find(({ column_type }) => /^(TIMESTAMP|DATE)/.test(column_type))?.column_name;
  const names = new Set(hits.flatMap(({ matched }) => Object.keys(matched)));
  const alternatives = [...new Set([...names].flatMap((name) => matchConditions(name, hits, fields)))];
  const column = time && quotePath(splitField(time, known));
  const conditions = [
    alternatives.length > 1 ? `(${alternatives.join("\n    OR ")})` : alternatives.join(),
    ...(column ? within(column, span) : []),
    ...filterConditions(
      filters.filter(({ field }) => known.has(field) && !timelineFields.includes(field)),
      (field) => quotePath(splitField(field, known)),
    ),
  ];
  return `SELECT *\nFROM ${quoteTable(table)}${where(conditions)}${column ? `\nORDER BY ${column}` : ""}`;
}
