import { sessionKey, setSession, viewedPrincipal } from "./session.ts";

export interface Failure {
  code: string;
  message: string;
  hint?: string;
}

export class ApiError extends Error {
  readonly code: string;
  readonly hint: string | undefined;

  constructor({ code, message, hint }: Failure) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

export interface Call {
  method?: string;
  query?: Record<string, string | number | undefined>;
  body?: object;
  signal?: AbortSignal | undefined;
  /** In place of the session. Null sends no credential. */
  token?: string | null;
}

function headersOf({ token }: Call, key: string | null): Record<string, string> {
  if (token !== undefined) return token === null ? {} : { Authorization: `Bearer ${token}` };
  const viewed = viewedPrincipal.get();
  return {
    Authorization: `Session ${key ?? ""}`,
    ...(viewed !== null && { "Tarn-View-As": encodeURIComponent(viewed) }),
  };
}

async function failureOf(response: Response): Promise<Failure> {
  // A proxy's own error page is not JSON.
  const body = (await response.json().catch(() => null)) as { error?: Failure } | null;
  return (
    body?.error ?? { code: "UNAVAILABLE", message: `the server answered with status ${response.status}` }
  );
}

/** `path` follows /api/v1/. Throws ApiError unless the answer is a success. */
export async function send(path: string, call: Call = {}): Promise<Response> {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(call.query ?? {})) if (value) query.set(name, String(value));
  const key = sessionKey.get();
  const response = await fetch(`api/v1/${path}${query.size > 0 ? `?${query}` : ""}`, {
    method: call.method ?? (call.body ? "POST" : "GET"),
    headers: headersOf(call, key),
    body: call.body ? JSON.stringify(call.body) : null,
    signal: call.signal ?? null,
  }).catch((error: unknown) => {
    if (call.signal?.aborted) throw error;
    throw new ApiError({
      code: "UNAVAILABLE",
      message: "the server cannot be reached",
      hint: "check that `tarn serve` is running, then try again",
    });
  });
  if (response.ok) return response;
  if (response.status === 401 && call.token === undefined && sessionKey.get() === key) setSession(null);
  throw new ApiError(await failureOf(response));
}

function losesDigits(value: number, source: string, trusted: number): boolean {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return true;
  const digits = source.replace(/e.*/i, "").replace(".", "").replace(/^-?0*/, "");
  return digits.length > trusted && String(value) !== source;
}

/** Numbers that a double cannot hold, such as ids, become their digits. Any of up to `trusted` digits stays one. */
export function parseJson(text: string, trusted = 15): unknown {
  if (!/[\d.]{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_name, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && losesDigits(value, context.source, trusted)
      ? context.source
      : value,
  );
}

export async function ask<T>(path: string, call: Call = {}): Promise<T> {
  // The server spells its doubles with up to 17 digits.
  return parseJson(await (await send(path, call)).text(), 17) as T;
}
