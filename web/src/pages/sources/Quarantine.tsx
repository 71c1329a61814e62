import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Lock, RotateCcw } from "lucide-react";
import { useState } from "react";
import { sightQuery } from "../../api/catalog.ts";
import { ask } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { lastResult } from "../../api/results.ts";
import { useAnswer, useRecords } from "../../api/run.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { quoteText, where } from "../../lib/sql.ts";
import { counted, formatCount, printable } from "../../lib/text.ts";
import { ResultGrid } from "../../ui/grid/ResultGrid.tsx";
import { Facts, Scroll } from "../../ui/layout.tsx";
import { Confirm } from "../../ui/overlays.tsx";
import { Await, Empty, Loading, Note } from "../../ui/States.tsx";
import { useReadsQuarantine } from "./activity.ts";

const mostRecords = 1000;

type Counts = Record<"records" | "stored" | "quarantined" | "dropped" | "duplicates", number> & {
  failures?: { file: string; text: string }[];
};

function Outcome({ counts, done }: { counts: Counts; done: boolean }) {
  return (
    <>
      <Facts
        large
        pairs={[
          [done ? "Stored" : "Would be stored", formatCount(counts.stored)],
          [done ? "Still in quarantine" : "Would stay", formatCount(counts.quarantined)],
          ["Dropped", counts.dropped > 0 && formatCount(counts.dropped)],
          ["Duplicates", counts.duplicates > 0 && formatCount(counts.duplicates)],
        ]}
      />
      {counts.failures?.map(({ file, text }) => (
        <Note key={file} warning>
          {printable(`${file}: ${text}`)}
        </Note>
      ))}
      {counts.stored === 0 && (
        <p className="faint">
          To store them, mend the source's definition first. Preview tries it on a record.
        </p>
      )}
    </>
  );
}

function Replay({ source, onClose }: { source: string; onClose: () => void }) {
  const replay = (dry: boolean, signal?: AbortSignal) =>
    ask<Counts>(`replay/${encodeURIComponent(source)}`, { body: { dry_run: dry }, signal });
  const trial = useQuery({
    queryKey: ["replay", source],
    queryFn: ({ signal }) => replay(true, signal),
    gcTime: 0,
  });
  return (
    <Confirm
      title="Replay quarantine"
      verb="Replay"
      act={() => replay(false)}
      report={(counts) => <Outcome counts={counts} done />}
      onClose={onClose}
    >
      <p>
        This runs all quarantined records of {printable(source)} through its present definition. No event is
        stored twice.
      </p>
      <Await query={trial} what="a dry run">
        {(counts) => <Outcome counts={counts} done={false} />}
      </Await>
    </Confirm>
  );
}

function Records({ conditions }: { conditions: string[] }) {
  // A record may be a megabyte, and need not be UTF-8.
  const query = useAnswer(
    `SELECT ts, reason, left(coalesce(try(decode(original)), original::VARCHAR), 20000) AS record, file, line FROM system.quarantine${where(conditions)} ORDER BY ts DESC, file, line LIMIT ${mostRecords}`,
  );
  return (
    <Await query={query} what="records">
      {(answer) => (
        <ResultGrid
          label="Quarantined records"
          result={lastResult(answer)}
          partial={lastResult(answer).rows.length === mostRecords}
        />
      )}
    </Await>
  );
}

function Reasons({ source }: { source: string }) {
  const me = useMe();
  const chosen = useParam("reason");
  const [replaying, setReplaying] = useState(false);
  const own = `source = ${quoteText(source)}`;
  const query = useRecords<{ reason: string; records: string; total: string }>(
    `SELECT reason, count(*) AS records, sum(count(*)) OVER () AS total FROM system.quarantine WHERE ${own} GROUP BY reason ORDER BY records DESC, reason LIMIT 200`,
  );
  return (
    <>
      <Await query={query} what="quarantine">
        {(reasons) =>
          reasons[0] === undefined ? (
            <Empty icon={CircleCheck} title="Nothing is in quarantine that you may read">
              <p>A record that cannot be read is kept here with its reason, until a replay stores it.</p>
            </Empty>
          ) : (
            <div className="split">
              <div className="side">
                <Scroll label="Reasons">
                  <ul className="cards">
                    {[{ reason: "", records: reasons[0].total }, ...reasons].map(({ reason, records }) => (
                      <li key={reason} className="entry">
                        <button aria-pressed={reason === chosen} onClick={() => go(here({ reason }))}>
                          <span>{printable(reason) || "All reasons"}</span>
                          <small>{counted(Number(records), "record")}</small>
                        </button>
                      </li>
                    ))}
                  </ul>
                </Scroll>
              </div>
              <div className="column">
                <div className="bar">
                  <span className="faint">The newest {formatCount(mostRecords)} at most</span>
                  <button className="primary push" disabled={me.viewed} onClick={() => setReplaying(true)}>
                    <RotateCcw />
                    Replay…
                  </button>
                </div>
                <Records conditions={chosen ? [own, `reason = ${quoteText(chosen)}`] : [own]} />
              </div>
            </div>
          )
        }
      </Await>
      {replaying && <Replay source={source} onClose={() => setReplaying(false)} />}
    </>
  );
}

export function Quarantine({ source }: { source: string }) {
  const granted = useReadsQuarantine();
  const sight = useQuery(sightQuery(`logs.${source}`));
  if (granted === undefined || sight.isPending) return <Loading />;
  if (granted && sight.data === "whole") return <Reasons source={source} />;
  return (
    <Empty icon={Lock} title="You cannot see this quarantine">
      <p>
        Records are kept whole, so it takes SELECT on <code>system.quarantine</code> and on all of the
        source's table.
      </p>
      <a href={href("access", { tab: "why", table: granted ? `logs.${source}` : "system.quarantine" })}>
        Check your access
      </a>
    </Empty>
  );
}
