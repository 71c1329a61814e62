import { useQueryClient } from "@tanstack/react-query";
import { Link, Search, X, ZoomOut } from "lucide-react";
import { useState } from "react";
import { isSql } from "../../lib/indicators.ts";
import { go, here, href } from "../../lib/route.ts";
import { cut, printable } from "../../lib/text.ts";
import { readSpan } from "../../lib/time.ts";
import { Badge, CopyButton, IconButton } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Note } from "../../ui/States.tsx";
import { TimePicker } from "../../ui/TimePicker.tsx";
import { SearchFindings } from "./SearchFindings.tsx";
import { SqlFindings } from "./SqlFindings.tsx";
import { setFilters, useQuestion, zoomTo, type Question } from "./state.ts";
import { Welcome } from "./Welcome.tsx";

function Box({ question }: { question: Question }) {
  const client = useQueryClient();
  const [draft, setDraft] = useState({ of: question.text, text: question.text });
  if (draft.of !== question.text) setDraft({ of: question.text, text: question.text });
  const sql = isSql(draft.text);
  const submit = () => {
    const q = draft.text.trim();
    if (q === question.text) void client.resetQueries({ queryKey: ["explore"] });
    else go(here({ q, is: null, not: null, facet: null, event: null }));
  };
  return (
    <form
      className="explore-box"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <div>
        <Search />
        <textarea
          aria-label="An indicator or SQL"
          placeholder="An address, domain, hash or user, or SQL"
          rows={1}
          spellCheck={false}
          autoFocus={question.text === ""}
          value={draft.text}
          onChange={(event) => setDraft({ ...draft, text: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        {draft.text.trim() && <Badge>{sql ? "SQL" : "Indicator"}</Badge>}
      </div>
      {!sql && (
        <label
          className="check"
          title="Also look inside messages, bodies and unmapped fields. It reads every file in the range."
        >
          <input
            type="checkbox"
            checked={question.deep}
            onChange={() => go(here({ deep: question.deep ? null : "1", event: null }))}
          />
          All text
        </label>
      )}
      <button className="primary">Search</button>
    </form>
  );
}

function zoomOut({ since: from, until: to }: Question): void {
  try {
    const { since, until = Date.now() } = readSpan(from, to);
    const length = until - (since ?? NaN);
    zoomTo(
      since === undefined
        ? {}
        : { since: Math.max(since - length, 0), until: to ? until + length : undefined },
    );
  } catch {
    zoomTo({});
  }
}

export function Explore() {
  const question = useQuestion();
  const { text, filters } = question;
  const View = isSql(text) ? SqlFindings : SearchFindings;
  return (
    <Page
      title="Explore"
      bar={
        <>
          <Box question={question} />
          <TimePicker clears={["event"]} />
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            disabled={!question.since && !question.until}
            onClick={() => zoomOut(question)}
          />
          <CopyButton icon={Link} label="Copy a link to this view" text={() => location.href} />
        </>
      }
    >
      {filters.length > 0 && (
        <div className="bar wrap" role="group" aria-label="Filters">
          {filters.map((filter, index) => {
            const said = printable(`${filter.field} ${filter.negated ? "≠" : "="} ${cut(filter.value, 80)}`);
            return (
              <button
                key={index}
                className={filter.negated ? "chip negated" : "chip"}
                aria-label={`Remove the filter ${said}`}
                onClick={() => setFilters(filters.toSpliced(index, 1))}
              >
                {said}
                <X />
              </button>
            );
          })}
        </div>
      )}
      {/^\s*(show|describe|explain|summarize|create|alter|drop|insert|update|delete|grant|revoke)\s+\w/i.test(
        text,
      ) && (
        <Note>
          This was taken for indicators, since Explore runs only queries.{" "}
          <a href={href("sql", { q: text })}>Open it in SQL</a>
        </Note>
      )}
      {text ? <View question={question} /> : <Welcome />}
    </Page>
  );
}
