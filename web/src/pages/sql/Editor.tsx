import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import { fieldsQuery, queryableQuery } from "../../api/catalog.ts";
import { complete } from "./completion.ts";

export interface EditorHandle {
  /** The selection, or else all. */
  chosen: () => string;
  insert: (text: string) => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  /** What it starts with. */
  text: string;
  database: string;
  onChange: (text: string) => void;
  onBlur: () => void;
  onRun: () => void;
}

const basics: Extension = [
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.nonce ?? ""),
  EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
  EditorView.lineWrapping,
  placeholder("SELECT … FROM …   Ctrl+Enter runs it, and Ctrl+Space completes a name."),
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  closeBrackets(),
  // It shows ten at a time, and so never scrolls.
  autocompletion({ icons: false, maxRenderedOptions: 10 }),
  sql({ dialect: PostgreSQL, upperCaseKeywords: true }),
  syntaxHighlighting(classHighlighter),
  // Tab only takes a completion, so that it can still leave the editor.
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
  ]),
];

export function Editor({ ref, text, database, onChange, onBlur, onRun }: Props) {
  const client = useQueryClient();
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const first = useRef(text);
  const changed = useEffectEvent(onChange);
  const run = useEffectEvent(onRun);
  const names = useEffectEvent((context: CompletionContext) =>
    complete(context, database, {
      tables: () => client.query(queryableQuery),
      fields: (table) => client.query(fieldsQuery(table)),
    }),
  );

  useEffect(() => {
    if (!parent.current) return;
    const languageData = [{ autocomplete: (context: CompletionContext) => names(context) }];
    const editor = new EditorView({
      parent: parent.current,
      doc: first.current,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run: () => (run(), true) }]),
        basics,
        EditorState.languageData.of(() => languageData),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    editor.focus();
    return () => editor.destroy();
  }, []);

  useImperativeHandle(ref, () => ({
    chosen() {
      const state = view.current?.state;
      return state
        ? state.sliceDoc(state.selection.main.from, state.selection.main.to).trim() || state.doc.toString()
        : "";
    },
    insert(words) {
      view.current?.dispatch(view.current.state.replaceSelection(words));
      view.current?.focus();
    },
  }));

  return <div ref={parent} className="editor" onBlur={onBlur} />;
}
