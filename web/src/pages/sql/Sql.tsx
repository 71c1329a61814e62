import { Link, Play, Save, Square } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useMe } from "../../api/me.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { printable } from "../../lib/text.ts";
import { CopyButton, Tabs } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Browser } from "./Browser.tsx";
import { Editor, type EditorHandle } from "./Editor.tsx";
import { History } from "./History.tsx";
import { Outcome } from "./Outcome.tsx";
import { Saved, SaveDialog } from "./Saved.tsx";
import { useRun } from "./useRun.ts";

/** The last text that was typed here. Any other that the address brings came from a link. */
let lastTyped = "";

interface Draft {
  /** What the address last had. */
  addressed: string;
  text: string;
  /** Anyone can send a link, so its text may only read until a person has agreed to more. */
  linked: boolean;
}

function draftOf(addressed: string): Draft {
  return {
    addressed,
    text: addressed.replace(/\r\n?/g, "\n"),
    linked: addressed !== "" && addressed !== lastTyped,
  };
}

export function Sql() {
  const me = useMe();
  const [addressed, database, name, runs] = [
    useParam("q"),
    useParam("db", "logs"),
    useParam("name"),
    useParam("run"),
  ];
  const [draft, setDraft] = useState(() => draftOf(addressed));
  if (draft.addressed !== addressed)
    setDraft(addressed === draft.text ? { ...draft, addressed } : draftOf(addressed));
  const [panel, setPanel] = useState<"tables" | "saved" | "history">("tables");
  const [saving, setSaving] = useState(false);
  const editor = useRef<EditorHandle>(null);
  const { run, start, cancel } = useRun();

  // Not at each key, since browsers limit how often the address may change.
  const { text, linked } = draft;
  useEffect(() => {
    if (!linked) lastTyped = text;
    const timer = setTimeout(() => location.hash.startsWith("#/sql") && go(here({ q: text }), true), 250);
    return () => clearTimeout(timer);
  }, [text, linked]);

  const launch = async (sql: string, readOnly = linked) => {
    if (!sql.trim()) return;
    const next = (await start({ sql, database, read_only: readOnly }))?.database;
    if (next && next !== database) go(here({ db: next }), true);
  };
  const launchLinked = useEffectEvent(() => {
    go(here({ run: null }), true);
    void launch(addressed, true);
  });
  useEffect(() => {
    if (runs) launchLinked();
  }, [runs]);

  const open = (sql: string, savedAs?: string) => {
    setDraft({ addressed: sql, text: sql, linked: false });
    // A step of its own, so that Back brings the earlier text again.
    go(here({ q: text }), true);
    go(href("sql", { q: sql, name: savedAs, db: database === "logs" ? null : database }));
  };
  const chosen = () => editor.current?.chosen() ?? "";
  const empty = text.trim() === "";
  const running = run?.state === "running";
  return (
    <Page
      title="SQL"
      bar={
        <>
          {name && <b className="clip">{printable(name)}</b>}
          <span className="faint">in {printable(database)}</span>
          <span className="push" />
          <CopyButton
            icon={Link}
            label="Copy a link to this query"
            text={() => new URL(here({ q: text }), location.href).href}
          />
          <button disabled={empty || me.viewed} onClick={() => setSaving(true)}>
            <Save />
            Save
          </button>
          <button
            disabled={empty || running}
            onClick={() => void launch(`EXPLAIN ${chosen()}`, true)}
            title="Show the plan, and which files it skips"
          >
            Explain
          </button>
          <button
            className="primary run"
            disabled={empty && !running}
            title={running ? undefined : "Ctrl+Enter"}
            onClick={() => (running ? cancel() : void launch(chosen()))}
          >
            {running ? <Square /> : <Play />}
            {running ? "Cancel" : "Run"}
          </button>
        </>
      }
    >
      <div className="split">
        <div className="side">
          {!me.viewed && (
            <div className="bar">
              <Tabs
                label="Panel"
                names={["tables", "saved", "history"]}
                current={panel}
                onChoose={setPanel}
              />
            </div>
          )}
          {panel === "tables" && (
            <Browser
              onInsert={(words) => editor.current?.insert(words)}
              onRun={(sql) => {
                open(sql);
                void launch(sql, true);
              }}
            />
          )}
          {panel === "saved" && <Saved onOpen={(saved) => open(saved.sql, saved.name)} />}
          {panel === "history" && <History onOpen={open} />}
        </div>
        <div className="column">
          <Editor
            ref={editor}
            text={text}
            database={database}
            onChange={(next) =>
              setDraft((last) => ({ ...last, text: next, linked: last.linked && next.trim() !== "" }))
            }
            onRun={() => running || void launch(chosen())}
          />
          <Outcome
            run={run}
            onAllow={() => {
              setDraft({ ...draft, linked: false });
              void launch(chosen(), false);
            }}
          />
        </div>
      </div>
      {saving && (
        <SaveDialog
          sql={text}
          name={name}
          onSaved={(saved) => go(here({ name: saved }), true)}
          onClose={() => setSaving(false)}
        />
      )}
    </Page>
  );
}
