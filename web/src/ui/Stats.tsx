import type { Stats } from "../api/results.ts";
import { counted, formatCount, formatSize } from "../lib/text.ts";
import { formatDuration } from "../lib/time.ts";

/** What a statement took. */
export function Cost({ stats }: { stats: Stats | undefined }) {
  if (!stats) return null;
  const { bytes_scanned: bytes, files_scanned: files = 0, files_total: total = 0 } = stats;
  return (
    <span className="faint">
      {formatDuration(stats.planning_ms + stats.execution_ms)}
      {bytes === undefined
        ? " · filtered by your grants"
        : ` · ${formatSize(bytes)} scanned${total > 0 ? ` · ${formatCount(files)} of ${counted(total, "file")}` : ""}`}
    </span>
  );
}
