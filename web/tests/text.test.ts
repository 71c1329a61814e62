import { expect, test } from "vitest";
import { isIndicator, isSql, readTerms, spellTerm, splitAtIndicators } from "../src/lib/indicators.ts";
import { href, parseRoute } from "../src/lib/route.ts";
import {
  explained,
  fieldNames,
  isOrdered,
  quotePath,
  quoteTable,
  quoteText,
  splitField,
} from "../src/lib/sql.ts";
import { printable } from "../src/lib/text.ts";

const awkward = [
  "mira",
  "CORP\\mira",
  'a "b", c',
  "from x",
  "10.0.0.1",
  "::1",
  "a&b=c#d+e%",
  "(x)",
  "--",
  "é\n",
];

test.each(awkward)("%j is the same value after a pivot's address", (value) => {
  const typed = parseRoute(href("explore", { q: spellTerm(value) })).params.get("q");
  expect(isSql(typed)).toBe(false);
  expect(readTerms(typed).values).toEqual([value]);
});

test("a pasted list is split, but not within a URL", () => {
  expect(readTerms('a.example,b.example;\n"two words" https://c.example/x,y;z, d').values).toEqual([
    "a.example",
    "b.example",
    "two words",
    "https://c.example/x,y;z",
    "d",
  ]);
});

test("addresses and hashes are told by shape, and users by their field", () => {
  expect(["2001:db8::1", "f".repeat(64), "192.0.2.1"].every((value) => isIndicator("any", value))).toBe(true);
  expect(
    ["12:30:05", "1.2.3", "256.1.1.1", "f".repeat(33), "mira"].some((value) => isIndicator("any", value)),
  ).toBe(false);
  expect(isIndicator("actor.user.name", "mira")).toBe(true);
  expect(isIndicator("actor.user.name", "-")).toBe(false);
  expect(splitAtIndicators("v1.2.3.4.5 to 10.0.0.1:22.")).toEqual(["v1.2.3.4.5 to ", "10.0.0.1", ":22."]);
});

test("names and text are quoted for SQL", () => {
  expect(quotePath(["user", "name", 'A"b'])).toBe('"user".name."A""b"');
  expect(quoteTable("logs.t", "$files")).toBe('logs."t$files"');
  expect(quoteText("it's\0")).toBe("('it''s' || chr(0) || '')");
});

test("what could hide or turn text is spelt out", () => {
  expect(printable("a\u202eb\u001b\n\u200b")).toBe("a\\u202Eb\\u001B\\n\\u200B");
  expect(printable("a\r\n\tb\rc", true)).toBe("a\n\tb\\rc");
});

test("SQL is told by its first word, and its order by its own clause", () => {
  expect(["-- why\nselect 1", "(FROM t)", "--no-check-certificate", '"select x"'].map(isSql)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(isOrdered("FROM t ORDER BY count(*)")).toBe(true);
  expect(isOrdered("SELECT 'order by', rank() OVER (ORDER BY a) FROM t -- order by a")).toBe(false);
});

test("a dot in a field's name parts it only after another field", () => {
  const fields = ["id.orig_h", "user", "user.a.b", "files", "files[].name"].map((column_name) => ({
    column_name,
  }));
  expect(fields.map(({ column_name }) => splitField(column_name, fieldNames(fields)))).toEqual([
    ["id.orig_h"],
    ["user"],
    ["user", "a.b"],
    ["files"],
    ["files[]", "name"],
  ]);
});

test("each statement of a script is explained", () => {
  expect(explained("SELECT $$a;b$$")).toBe("EXPLAIN SELECT $$a;b$$");
  expect(explained("-- a;b\nSELECT ';' -- c\n; ;DROP TABLE t;")).toBe(
    "EXPLAIN SELECT ';' -- c\n\n;EXPLAIN DROP TABLE t",
  );
});
