import { useState } from "react";
import { printable } from "../../lib/text.ts";
import { Dialog } from "../../ui/overlays.tsx";
import { Note } from "../../ui/States.tsx";

/** Without the blank space in which a statement could hide. */
export function LinkedText({ sql }: { sql: string }) {
  return <pre>{printable(sql.replace(/[^\S\n]+/g, " ").replace(/ ?\n\s*/g, "\n"), true)}</pre>;
}

export function Consent({ sql, onAllow }: { sql: string; onAllow: () => void }) {
  const [asking, setAsking] = useState(false);
  return (
    <Note warning>
      This text came from a link, and it would change the lake.{" "}
      <button className="link" onClick={() => setAsking(true)}>
        Review it
      </button>
      {asking && (
        <Dialog title="Run this with your rights?" onClose={() => setAsking(false)}>
          <div className="stack">
            <LinkedText sql={sql} />
            <div className="row end">
              <button onClick={() => setAsking(false)}>Cancel</button>
              <button className="primary" onClick={onAllow}>
                Run all of it
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </Note>
  );
}
