import { Check } from "lucide-react";
import { useState } from "react";
import { useMe } from "../../api/me.ts";
import { caption, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Section } from "../../ui/layout.tsx";
import { Confirm, Popover, textIn } from "../../ui/overlays.tsx";
import { Problem } from "../../ui/States.tsx";
import { useTriage, type AlertDetails, type Change, type Triage } from "./api.ts";
import { SuppressDialog } from "./Suppressions.tsx";

export function Actions({ id, status, details }: { id: string; status: string; details: AlertDetails }) {
  const me = useMe();
  const triage = useTriage();
  const inDialog = useTriage();
  const [dialog, setDialog] = useState<"close" | "assign" | "suppress">();
  const change = (what: Omit<Triage, "ids">) => !triage.isPending && triage.mutate({ ids: [id], ...what });
  const closed = status === "resolved" || status === "archived";
  const onClose = () => setDialog(undefined);
  return (
    <>
      <div className="row wrap">
        <button
          className={closed ? undefined : "primary"}
          onClick={() => (closed ? change({ status: "new" }) : setDialog("close"))}
        >
          {!closed && <Check />}
          {closed ? "Reopen" : "Close alert"}
        </button>
        {status === "new" && <button onClick={() => change({ status: "in_progress" })}>Acknowledge</button>}
        {details.alert.assignee?.name !== me.principal && (
          <button onClick={() => change({ assignee: "me" })}>Assign to me</button>
        )}
        <Popover label="More">
          {(close) => (
            <div className="menu" onClick={close}>
              <button onClick={() => setDialog("assign")}>Assign to…</button>
              {details.alert.assignee && (
                <button onClick={() => change({ assignee: "none" })}>Unassign</button>
              )}
              <button onClick={() => setDialog("suppress")}>Suppress the like…</button>
              {status !== "archived" && (
                <button onClick={() => change({ status: "archived" })}>Archive, never to reopen</button>
              )}
            </div>
          )}
        </Popover>
      </div>
      {triage.isError && <Problem error={triage.error} />}
      {dialog === "close" && (
        <Confirm
          title="Close the alert"
          verb="Close alert"
          act={(form) =>
            inDialog.mutateAsync({
              ids: [id],
              status: "resolved",
              comment: textIn(form, "comment") || undefined,
            })
          }
          onClose={onClose}
        >
          <label className="field">
            What was found (optional)
            <textarea name="comment" rows={3} />
          </label>
          <p className="faint">A new match within its window reopens it.</p>
        </Confirm>
      )}
      {dialog === "assign" && (
        <Confirm
          title="Assign the alert"
          verb="Assign"
          act={(form) => inDialog.mutateAsync({ ids: [id], assignee: textIn(form, "name") })}
          onClose={onClose}
        >
          <label className="field">
            To
            <input name="name" required autoComplete="off" />
          </label>
        </Confirm>
      )}
      {dialog === "suppress" && (
        <SuppressDialog
          rule={details.alert.finding_info?.analytic?.uid ?? ""}
          fields={details.events.find(({ related }) => !related)?.fields ?? {}}
          onClose={onClose}
        />
      )}
    </>
  );
}

function said({ action, text }: Change): string {
  if (action === "comment") return "commented";
  if (action === "status") return `set the status to ${caption(text).toLowerCase()}`;
  if (action === "assignee") return text === "none" ? "unassigned it" : `assigned it to ${text}`;
  return `${caption(action)}: ${text}`;
}

export function Activity({ id, history }: { id: string; history: Change[] }) {
  const me = useMe();
  const triage = useTriage();
  const [comment, setComment] = useState("");
  return (
    <Section title="Activity">
      <ol className="activity">
        {history.map((change, index) => (
          <li key={index}>
            <div className="row">
              <span>
                <b>{printable(change.principal)}</b> {printable(said(change))}
              </span>
              <span className="time faint push">{formatTime(change.ts, true)}</span>
            </div>
            {change.action === "comment" && <p className="card comment">{printable(change.text, true)}</p>}
          </li>
        ))}
      </ol>
      {history.length === 0 && <p className="faint">Nobody has worked on it yet.</p>}
      {!me.viewed && (
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            triage.mutate({ ids: [id], comment }, { onSuccess: () => setComment("") });
          }}
        >
          <textarea
            aria-label="Comment"
            placeholder="Add a comment"
            rows={2}
            value={comment}
            onChange={(event) => setComment(event.target.value)}
          />
          {triage.isError && <Problem error={triage.error} />}
          <div className="row end">
            <button disabled={!comment.trim() || triage.isPending}>Comment</button>
          </div>
        </form>
      )}
    </Section>
  );
}
