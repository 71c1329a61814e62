import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useEffect, useRef } from "react";
import { send } from "../../api/http.ts";
import { workgroup } from "../../api/session.ts";
import { formatTime } from "../../lib/time.ts";
import { Popover } from "../../ui/overlays.tsx";
import { Loading, Problem } from "../../ui/States.tsx";
import type { Script } from "./useRun.ts";

const formats = [
  ["csv", "CSV", "For spreadsheets; no cell is a formula"],
  ["jsonl", "JSON lines", "The exact text"],
  ["parquet", "Parquet", "With types"],
] as const;

async function download(script: Script, format: string, signal: AbortSignal): Promise<void> {
  // The script runs again, so whatever it changed must not be changed twice.
  const response = await send("export", {
    body: { ...script, read_only: true, format, workgroup: workgroup() },
    signal,
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `tarn-${formatTime(Date.now(), true).replace(/[ :]/g, "-")}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Export({ script }: { script: Script }) {
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  const action = useMutation({
    mutationFn(format: string) {
      running.current = new AbortController();
      return download(script, format, running.current.signal);
    },
  });
  const cancel = () => {
    action.reset();
    running.current?.abort();
  };
  return (
    <Popover
      icon={Download}
      label={action.isPending ? "Exporting…" : action.isError ? "Export failed" : "Export"}
    >
      {(close) => (
        <div className="menu">
          {formats.map(([format, name, use]) => (
            <button
              key={format}
              disabled={action.isPending}
              onClick={() => action.mutate(format, { onSuccess: close })}
            >
              {name} <span className="push faint">{use}</span>
            </button>
          ))}
          {action.isPending && (
            <Loading>
              Exporting… <button onClick={cancel}>Cancel</button>
            </Loading>
          )}
          {action.isError && <Problem error={action.error} />}
          <p className="hint">It runs the query again, and takes all its rows.</p>
        </div>
      )}
    </Popover>
  );
}
