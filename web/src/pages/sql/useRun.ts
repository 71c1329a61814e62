import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { send } from "../../api/http.ts";
import { readAnswer, type Answer } from "../../api/results.ts";
import { workgroup } from "../../api/session.ts";

export interface Script {
  sql: string;
  database: string;
  read_only: boolean;
}

export type Run = { script: Script } & (
  | { state: "running"; rows: number }
  | { state: "cancelled" }
  | { state: "failed"; error: Error }
  | { state: "ended"; answer: Answer }
);

interface Runner {
  run: Run | undefined;
  start: (script: Script) => Promise<Answer | undefined>;
  cancel: () => void;
}

/** One script at a time. Hanging up is what cancels it, so leaving the page does too. */
export function useRun(): Runner {
  const client = useQueryClient();
  const [run, setRun] = useState<Run>();
  const running = useRef<AbortController>(null);
  const cancel = () => running.current?.abort();
  useEffect(() => cancel, []);

  const start = async (script: Script) => {
    cancel();
    const controller = new AbortController();
    running.current = controller;
    const show = (next: Run) => running.current === controller && setRun(next);
    let shown = 0;
    const progress = (rows: number) => {
      if (Date.now() - shown < 200) return;
      shown = Date.now();
      show({ script, state: "running", rows });
    };
    progress(0);
    try {
      const response = await send("stream", {
        body: { ...script, workgroup: workgroup() },
        signal: controller.signal,
      });
      const answer = await readAnswer(response, progress);
      show({ script, state: "ended", answer });
      // A statement that changed something says so, and may have changed the tables or the grants.
      if (answer.notices.length > 0) void client.invalidateQueries();
      return answer;
    } catch (error) {
      show(
        controller.signal.aborted
          ? { script, state: "cancelled" }
          : { script, state: "failed", error: error as Error },
      );
      return undefined;
    } finally {
      void client.invalidateQueries({ queryKey: ["history"] });
    }
  };
  return { run, start, cancel };
}
