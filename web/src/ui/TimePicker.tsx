import { Clock } from "lucide-react";
import { useState } from "react";
import { go, here, useParam } from "../lib/route.ts";
import { formatTime, readSpan } from "../lib/time.ts";
import { Popover, textIn } from "./overlays.tsx";

const presets = [
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["6h", "Last 6 hours"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["90d", "Last 90 days"],
  ["", "All time"],
] as const;

export interface Range {
  since: string;
  until: string;
}

/** As the address has it, where "all" overrides a page's usual start. */
export function useRange(usual = ""): Range {
  const [since, until] = [useParam("since"), useParam("until")];
  return { since: since === "all" ? "" : since || (until ? "" : usual), until };
}

function describe({ since, until }: Range): string {
  const preset = until ? undefined : presets.find(([age]) => age === since);
  if (preset) return preset[1];
  const [start, end] = [formatTime(since), formatTime(until)];
  if (!start || !end) return start ? `Since ${start}` : `Until ${end}`;
  return `${start} to ${end.slice(0, 11) === start.slice(0, 11) ? end.slice(11) : end}`;
}

function Choices({ range, choose }: { range: Range; choose: (range: Range) => void }) {
  const [problem, setProblem] = useState("");
  const apply = (form: FormData) => {
    const typed = { since: textIn(form, "since"), until: textIn(form, "until") };
    try {
      readSpan(typed.since, typed.until);
      choose(typed);
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <div className="time-picker">
      <div className="menu">
        {presets.map(([since, text]) => (
          <button
            key={since}
            type="button"
            aria-pressed={text === describe(range)}
            onClick={() => choose({ since, until: "" })}
          >
            {text}
          </button>
        ))}
      </div>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          apply(new FormData(event.currentTarget));
        }}
      >
        <label className="field">
          From
          <input name="since" defaultValue={formatTime(range.since)} placeholder="2026-03-10 14:30, or 3d" />
        </label>
        <label className="field">
          Until
          <input name="until" defaultValue={formatTime(range.until)} placeholder="No end" />
        </label>
        {problem ? (
          <p role="alert" className="bad-text">
            {problem}
          </p>
        ) : (
          <p className="faint">All times are UTC.</p>
        )}
        <button className="primary">Apply</button>
      </form>
    </div>
  );
}

/** Sets `since` and `until` in the address, and takes out the parameters that depend on them. */
export function TimePicker({ usual = "", clears = [] }: { usual?: string; clears?: string[] }) {
  const range = useRange(usual);
  const cleared = Object.fromEntries(clears.map((name) => [name, null]));
  return (
    <Popover icon={Clock} label={describe(range)}>
      {(close) => (
        <Choices
          range={range}
          choose={({ since, until }) => {
            close();
            go(here({ ...cleared, since: since || (usual && !until ? "all" : ""), until }));
          }}
        />
      )}
    </Popover>
  );
}
