import { expect, test } from "vitest";
import { parseJson } from "../src/api/http.ts";
import { lastResult, readAnswer } from "../src/api/results.ts";
import { fieldsOf, filledLeaves, rowJson } from "../src/api/values.ts";
import { sortedIndexes } from "../src/ui/grid/columns.ts";

const text = (name) => ({ name, type: "VARCHAR", kind: "text" });
const columns = [
  { name: "id", type: "BIGINT", kind: "number" },
  { name: "user", type: "STRUCT", kind: "struct", children: [text("name"), text("unused")] },
  { name: "tags", type: "VARCHAR[]", kind: "list", children: [text("")] },
  text("unmapped"),
];
const lines = [
  { columns, drawing: false },
  ["9007199254740993", ["é", null], ["a", null], '{"k": [1]}'],
  { end: true },
];

function response(all, size) {
  const bytes = new TextEncoder().encode(all.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.slice(n * size, (n + 1) * size),
  );
  return new Response(ReadableStream.from(pieces));
}

test.each([1, 7, 10_000])("an answer in pieces of %i bytes gives the same fields", async (size) => {
  const result = lastResult(await readAnswer(response([...lines, { outcome: {} }], size)));
  expect(filledLeaves(result).map(({ name }) => name)).toEqual(["id", "user.name", "tags", "unmapped"]);
  expect(fieldsOf(parseJson(rowJson(result, result.rows[0])))).toEqual([
    { name: "id", text: "9007199254740993" },
    { name: "user.name", text: "é" },
    { name: "tags[1]", text: "a" },
    { name: "unmapped.k[1]", text: "1" },
  ]);
});

test("an answer that breaks off is no result", async () => {
  await expect(readAnswer(response(lines, 100))).rejects.toThrow("broke off");
});

test("numbers sort by value, with every digit, and NULLs last", () => {
  const rows = ["9007199254740993", null, "10", "9007199254740992", "-1.5", "9"];
  const column = { name: "n", numeric: true, text: (row) => row };
  expect(sortedIndexes(rows, column, false)).toEqual([4, 5, 2, 3, 0, 1]);
  expect(sortedIndexes(rows, column, true)).toEqual([0, 3, 2, 5, 4, 1]);
});

test("intervals sort by their length", () => {
  const rows = ["10 days", "02:00:00", "1 year", "9 days 01:00:00", "-00:00:01"];
  expect(sortedIndexes(rows, { name: "i", type: "INTERVAL", text: (row) => row }, false)).toEqual([
    4, 1, 3, 0, 2,
  ]);
});

test("a decimal keeps every digit, and a double stays a number", () => {
  expect(parseJson("[0.12345678901234567890123, 99999999999999.99, 0.30000000000000004]")).toEqual([
    "0.12345678901234567890123",
    "99999999999999.99",
    0.1 + 0.2,
  ]);
  expect(parseJson("1.2345678901234567e-05", 17)).toBeTypeOf("number");
});
