import { parseJson } from "./http.ts";
import type { Column, Result, Wire } from "./results.ts";

/** One value of an event, by its dotted name. */
export interface Field {
  name: string;
  text: string;
}

/** A column, or a field of a struct, that is not itself a struct. */
export interface Leaf {
  name: string;
  path: string[];
  column: Column;
  read: (row: Wire) => Wire;
}

export function leavesOf(columns: readonly Column[], parent?: Omit<Leaf, "column">): Leaf[] {
  return columns.flatMap((column, index) => {
    const path = [...(parent?.path ?? []), column.name];
    const read = (row: Wire) => {
      const holder = parent ? parent.read(row) : row;
      return Array.isArray(holder) ? (holder[index] ?? null) : null;
    };
    const leaf = { name: path.join("."), path, column, read };
    return column.kind === "struct" && column.children ? leavesOf(column.children, leaf) : [leaf];
  });
}

/** Without the fields of structs that no row fills. A struct that has none left stays as one column. */
export function filledLeaves({ columns, rows }: Result): Leaf[] {
  const filled = leavesOf(columns).filter(
    (leaf) => rows.length === 0 || rows.some((row) => leaf.read(row) !== null),
  );
  return columns.flatMap((column, index) => {
    const own = filled.filter(({ path }) => path[0] === column.name);
    const read = (row: Wire) => (Array.isArray(row) ? (row[index] ?? null) : null);
    return own.length > 0 ? own : [{ name: column.name, path: [column.name], column, read }];
  });
}

export function isTime(column: Column): boolean {
  return /^TIMESTAMP[^[]*$/.test(column.type);
}

/** Without the NULL fields of structs. */
export function toJson(column: Column, value: Wire): string {
  if (value === null) return "null";
  if (typeof value === "string") {
    const bare = column.kind === "boolean" || (column.kind === "number" && /^-?\d/.test(value));
    return bare ? value : JSON.stringify(value);
  }
  const children = column.children ?? [];
  if (column.kind !== "struct")
    return `[${value.map((item) => toJson(children[0] ?? column, item)).join(",")}]`;
  const members = children.flatMap((child, index) => {
    const member = value[index] ?? null;
    return member === null ? [] : [`${JSON.stringify(child.name)}:${toJson(child, member)}`];
  });
  return `{${members.join(",")}}`;
}

export function textOf(column: Column, value: Wire): string | null {
  return Array.isArray(value) ? toJson(column, value) : value;
}

export function rowJson({ columns }: Result, row: Wire[]): string {
  return toJson({ name: "", type: "", kind: "struct", children: columns }, row);
}

const deepest = 24;

function objectIn(text: string): unknown {
  if (!text.startsWith("{")) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** With `open`, text that holds a JSON object, such as `unmapped`, gives that object's fields. */
export function fieldsOf(value: unknown, open = true, name = "", depth = 0): Field[] {
  if (value === null || value === undefined) return [];
  if (typeof value === "string") {
    const inner = open && depth < deepest ? fieldsOf(objectIn(value), open, name, depth + 1) : [];
    return inner.length > 0 ? inner : [{ name, text: value }];
  }
  if (typeof value !== "object" || depth >= deepest) return [{ name, text: JSON.stringify(value) }];
  return Object.entries(value).flatMap(([key, member]) => {
    const next = Array.isArray(value) ? `${name}[${Number(key) + 1}]` : name ? `${name}.${key}` : key;
    return fieldsOf(member, open, next, depth + 1);
  });
}
