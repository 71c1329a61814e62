import { Trash2 } from "lucide-react";
import { useState } from "react";
import { ask } from "../../api/http.ts";
import { useAsk } from "../../api/run.ts";
import { cut, printable } from "../../lib/text.ts";
import { IconButton } from "../../ui/controls.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { Confirm, textIn } from "../../ui/overlays.tsx";
import { Await } from "../../ui/States.tsx";
import { LinkedText } from "./LinkedText.tsx";

interface SavedQuery {
  name: string;
  sql: string;
}

function pathOf(name: string): string {
  // A browser would take these for steps in the path.
  if (/^\.{0,2}$/.test(name)) throw new Error("Give it a name with a letter or a digit.");
  return `saved-queries/${encodeURIComponent(name)}`;
}

const useSaved = () => useAsk<{ queries: SavedQuery[] }>("saved-queries");

export function SaveDialog({
  sql,
  name,
  linked,
  onSaved,
  onClose,
}: SavedQuery & { linked: boolean; onSaved: (name: string) => void; onClose: () => void }) {
  const [typed, setTyped] = useState(name);
  const taken = useSaved().data?.queries.some((query) => query.name === typed.trim());
  const save = async (form: FormData) => {
    await ask(pathOf(textIn(form, "name")), { method: "PUT", body: { sql } });
    onSaved(textIn(form, "name"));
  };
  return (
    <Confirm title="Save the query" verb={taken ? "Replace" : "Save"} act={save} onClose={onClose}>
      {linked && (
        <>
          <p>This text came from a link. Once saved, it runs with all your rights.</p>
          <LinkedText sql={sql} />
        </>
      )}
      <label className="field">
        Name
        <input
          name="name"
          required
          maxLength={200}
          autoComplete="off"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      <p className="faint">
        {taken
          ? "You have a query of this name, and this takes its place."
          : "Only you see it. To share a query, copy its link."}
      </p>
    </Confirm>
  );
}

export function Saved({ onOpen }: { onOpen: (query: SavedQuery) => void }) {
  const query = useSaved();
  const [doomed, setDoomed] = useState<string>();
  return (
    <Await query={query} what="saved queries">
      {({ queries }) => (
        <Scroll label="Saved queries">
          <ul className="cards">
            {queries.map((saved) => (
              <li key={saved.name} className="entry">
                <button onClick={() => onOpen(saved)}>
                  <b>{printable(saved.name)}</b>
                  <code className="faint">{printable(cut(saved.sql.replace(/\s+/g, " "), 300))}</code>
                </button>
                <span className="tools">
                  <IconButton
                    icon={Trash2}
                    label={`Delete ${saved.name}`}
                    onClick={() => setDoomed(saved.name)}
                  />
                </span>
              </li>
            ))}
          </ul>
          {queries.length === 0 && (
            <p className="hint">Nothing is saved yet. Write a query, then press Save.</p>
          )}
          {doomed !== undefined && (
            <Confirm
              title="Delete the saved query"
              verb="Delete"
              act={() => ask(pathOf(doomed), { method: "DELETE" })}
              onClose={() => setDoomed(undefined)}
            >
              <p>“{printable(doomed)}” will be gone for good.</p>
            </Confirm>
          )}
        </Scroll>
      )}
    </Await>
  );
}
