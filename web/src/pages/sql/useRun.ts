import { useQueryClient, type QueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { send } from "../../api/http.ts";
import { readAnswer, type Answer } from "../../api/results.ts";
import { workgroup } from "../../api/session.ts";

export interface Script {
  sql: string;
  database: string;
  read_only: boolean;
}

/** The editor as it was when the script started. */
export interface Origin {
  text: string;
  edition: string;
}

export type Run = { script: Script; origin: Origin } & (
  | { state: "running"; rows: number }
  | { state: "cancelled" }
  | { state: "failed"; error: Error }
  | { state: "ended"; answer: Answer }
);

interface Runner {
  run: Run | undefined;
  start: (script: Script, origin: Origin) => Promise<Answer | undefined>;
  cancel: () => void;
}

/** So that a result outlasts a look at another page. Each caller has a client of their own. */
const lastRuns = new WeakMap<QueryClient, Run | undefined>();

/** One script at a time. Hanging up is what cancels it, so leaving the page does too. */
export function useRun(): Runner {
  const client = useQueryClient();
  const [run, setRun] = useState(lastRuns.get(client));
  const running = useRef<AbortController>(null);
  const cancel = () => running.current?.abort();
  useEffect(() => cancel, []);

  const start = async (script: Script, origin: Origin) => {
    cancel();
    const controller = new AbortController();
    running.current = controller;
    const show = (next: Run) => {
      if (running.current !== controller) return;
      setRun(next);
      lastRuns.set(client, next.state === "running" ? undefined : next);
    };
    let shown = 0;
    const progress = (rows: number) => {
      if (Date.now() - shown < 200) return;
      shown = Date.now();
      show({ script, origin, state: "running", rows });
    };
    progress(0);
    try {
      const response = await send("stream", {
        body: { ...script, workgroup: workgroup() },
        signal: controller.signal,
      });
      const answer = await readAnswer(response, progress);
      show({ script, origin, state: "ended", answer });
      // A statement that changed something says so, and may have changed the tables or the grants.
      if (answer.notices.length > 0) void client.invalidateQueries();
      return answer;
    } catch (error) {
      show(
        controller.signal.aborted
          ? { script, origin, state: "cancelled" }
          : { script, origin, state: "failed", error: error as Error },
      );
      return undefined;
    } finally {
      void client.invalidateQueries({ queryKey: ["history"] });
    }
  };
  return { run, start, cancel };
}
