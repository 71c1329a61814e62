import { Link, Play, Save, Square } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useMe } from "../../api/me.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { explained } from "../../lib/sql.ts";
import { printable } from "../../lib/text.ts";
import { CopyButton, Tabs } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Browser } from "./Browser.tsx";
import { Editor, type EditorHandle } from "./Editor.tsx";
import { History } from "./History.tsx";
import { Outcome } from "./Outcome.tsx";
import { Saved, SaveDialog } from "./Saved.tsx";
import { useDraft } from "./useDraft.ts";
import { useRun } from "./useRun.ts";

export function Sql() {
  const me = useMe();
  const [database, name, runs] = [useParam("db", "logs"), useParam("name"), useParam("run")];
  const draft = useDraft();
  const { text, linked, edition } = draft;
  const [panel, setPanel] = useState<"tables" | "saved" | "history">("tables");
  const [saving, setSaving] = useState(false);
  const editor = useRef<EditorHandle>(null);
  const { run, start, cancel } = useRun();

  const launch = async (sql: string, readOnly = linked, origin = { text, edition }) => {
    if (!sql.trim()) return;
    const next = (await start({ sql, database, read_only: readOnly }, origin))?.database;
    if (next && next !== database) go(here({ db: next }), true);
  };
  const launchLinked = useEffectEvent(() => {
    go(here({ run: null }), true);
    void launch(text, true);
  });
  useEffect(() => {
    if (runs) launchLinked();
  }, [runs]);

  const open = (sql: string, savedAs?: string) =>
    draft.replace(sql, href("sql", { q: sql, name: savedAs, db: database === "logs" ? null : database }));
  const chosen = () => editor.current?.chosen() ?? "";
  const empty = text.trim() === "";
  const running = run?.state === "running";
  return (
    <Page
      title="SQL"
      bar={
        <>
          {name && !linked && <b className="clip">{printable(name)}</b>}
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
            onClick={() => void launch(explained(chosen()), true)}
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
                void launch(sql, true, { text: sql, edition: "" });
              }}
            />
          )}
          {panel === "saved" && <Saved onOpen={(saved) => open(saved.sql, saved.name)} />}
          {panel === "history" && <History onOpen={open} />}
        </div>
        <div className="column">
          <Editor
            key={edition}
            ref={editor}
            text={text}
            database={database}
            onChange={draft.edit}
            onBlur={draft.remember}
            onRun={() => running || void launch(chosen())}
          />
          <Outcome
            run={run && (running || draft.owns(run.origin)) ? run : undefined}
            edited={run?.origin.text !== text}
            onAllow={(sql) => {
              if (sql === text) draft.trust();
              void launch(sql, false);
            }}
          />
        </div>
      </div>
      {saving && (
        <SaveDialog
          sql={text}
          name={linked ? "" : name}
          linked={linked}
          onSaved={(saved) => go(here({ name: saved }), true)}
          onClose={() => setSaving(false)}
        />
      )}
    </Page>
  );
}
