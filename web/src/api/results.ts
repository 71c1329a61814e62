import { ApiError, type Failure } from "./http.ts";

export interface Column {
  name: string;
  type: string;
  kind: "boolean" | "number" | "text" | "json" | "struct" | "list" | "map";
  children?: Column[];
}

/** As /api/v1/stream spells a value: every scalar is text, so no digit is lost. */
export type Wire = string | null | Wire[];

export interface Result {
  columns: Column[];
  rows: Wire[][];
  /** The rows are the lines of a plan. */
  drawing: boolean;
}

export interface Stats {
  planning_ms: number;
  execution_ms: number;
  /** The rest is withheld if rows or cells were hidden from the caller. */
  bytes_scanned?: number;
  files_scanned?: number;
  files_total?: number;
  warnings?: string[];
}

export interface Notice {
  notice: string;
  warning: boolean;
}

export interface Answer {
  results: Result[];
  notices: Notice[];
  stats?: Stats | undefined;
  database?: string | undefined;
  /** What ended the script after these results. */
  error?: ApiError | undefined;
  /** The browser took no more rows, which cancelled the rest. */
  cut: boolean;
}

type Line =
  | Wire[]
  | Omit<Result, "rows">
  | Notice
  | { end: true }
  | { outcome: { stats?: Stats; database?: string; error?: Failure } };

export const mostRows = 250_000;
const mostText = 200 * 1024 * 1024;

export async function readAnswer(response: Response, onRows?: (count: number) => void): Promise<Answer> {
  const answer: Answer = { results: [], notices: [], cut: false };
  const reader = (response.body ?? new ReadableStream()).pipeThrough(new TextDecoderStream()).getReader();
  let [rest, rows, size] = ["", 0, 0];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const lines = next.value.split("\n");
    lines[0] = rest + (lines[0] ?? "");
    rest = lines.pop() ?? "";
    for (const text of lines) {
      const line = JSON.parse(text) as Line;
      size += text.length;
      if (Array.isArray(line)) {
        if (++rows > mostRows || size > mostText) {
          await reader.cancel();
          return { ...answer, cut: true };
        }
        answer.results.at(-1)?.rows.push(line);
      } else if ("columns" in line) {
        answer.results.push({ ...line, rows: [] });
      } else if ("notice" in line) {
        answer.notices.push(line);
      } else if ("outcome" in line) {
        const { stats, database, error } = line.outcome;
        return { ...answer, stats, database, error: error && new ApiError(error) };
      }
    }
    onRows?.(rows);
  }
  throw new ApiError({ code: "UNAVAILABLE", message: "the server's answer broke off", hint: "run it again" });
}

export function lastResult(answer: Answer): Result {
  return answer.results.at(-1) ?? { columns: [], rows: [], drawing: false };
}

/** The rows as objects by column name. `T` says what the statement gives. */
export function records<T>({ columns, rows }: Result): T[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])) as T);
}
