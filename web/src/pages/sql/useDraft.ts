import { useEffect, useState } from "react";
import { typedSql } from "../../api/session.ts";
import { go, here, useParam } from "../../lib/route.ts";
import type { Origin } from "./useRun.ts";

interface Draft {
  /** What the address last had. */
  addressed: string;
  text: string;
  /** Anyone can send a link, so its text may only read until a person has agreed to more. */
  linked: boolean;
  /** Changes when one text takes another's place, so that Undo cannot bring a link's text back. */
  edition: string;
  /** The text that this edition began with. */
  first: string;
}

function draftOf(addressed: string, linked: boolean): Draft {
  const text = addressed.replace(/\r\n?/g, "\n");
  return { addressed, text, first: text, linked, edition: String(Math.random()) };
}

const fromAddress = (addressed: string) =>
  draftOf(addressed, addressed !== "" && addressed !== typedSql.get());

function remember(text: string): void {
  if (location.hash.startsWith("#/sql")) go(here({ q: text }), true);
}

/** The editor's text, which follows the address and is kept in it. */
export function useDraft() {
  const addressed = useParam("q");
  const [draft, setDraft] = useState(() => fromAddress(addressed));
  if (draft.addressed !== addressed)
    setDraft(addressed === draft.text ? { ...draft, addressed } : fromAddress(addressed));

  // Not at each key, since browsers limit how often the address may change.
  const { text, linked, edition } = draft;
  useEffect(() => {
    if (!linked && text.length < 100_000) typedSql.set(text);
    const timer = setTimeout(() => remember(text), 250);
    return () => clearTimeout(timer);
  }, [text, linked]);

  return {
    text,
    linked,
    edition,
    /** Whether a run that began with the editor in that state is of this text, or of an earlier form of it. */
    owns: (origin: Origin) => origin.edition === edition || origin.text === draft.first,
    remember: () => remember(text),
    trust: () => setDraft((last) => ({ ...last, linked: false })),
    edit: (next: string) =>
      setDraft((last) =>
        last.linked && next === ""
          ? { ...draftOf("", false), addressed: last.addressed }
          : { ...last, text: next },
      ),
    /** As a step of its own, so that Back brings the earlier text again. */
    replace(sql: string, address: string) {
      setDraft(draftOf(sql, false));
      remember(text);
      go(address);
    },
  };
}
