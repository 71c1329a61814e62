import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { ownMark } from "../lib/sql.ts";
import { ask, send, type Call } from "./http.ts";
import { lastResult, readAnswer, records, type Answer } from "./results.ts";
import { workgroup } from "./session.ts";

/** For a route that streams results. Throws if the work failed. */
export async function stream(path: string, body: object, signal?: AbortSignal): Promise<Answer> {
  const answer = await readAnswer(await send(path, { body: { ...body, workgroup: workgroup() }, signal }));
  if (answer.error) throw answer.error;
  return answer;
}

/** For SQL that the console writes, or takes from its address. The server lets it change nothing. */
export function read(sql: string, signal?: AbortSignal): Promise<Answer> {
  return stream("stream", { sql: sql + ownMark, read_only: true }, signal);
}

/** For SQL that someone has seen and agreed to. */
export function change(sql: string): Promise<Answer> {
  return stream("stream", { sql });
}

export async function readRecords<T>(sql: string, signal?: AbortSignal): Promise<T[]> {
  return records<T>(lastResult(await read(sql, signal)));
}

export function useAnswer(sql: string, enabled = true): UseQueryResult<Answer> {
  return useQuery({ queryKey: ["answer", sql], queryFn: ({ signal }) => read(sql, signal), enabled });
}

export function useRecords<T>(sql: string, enabled = true): UseQueryResult<T[]> {
  return useQuery({
    queryKey: ["records", sql],
    queryFn: ({ signal }) => readRecords<T>(sql, signal),
    enabled,
  });
}

export function useAsk<T>(path: string, call: Call = {}, enabled = true): UseQueryResult<T> {
  return useQuery({
    queryKey: [path, call],
    queryFn: ({ signal }) => ask<T>(path, { ...call, signal }),
    enabled,
  });
}
