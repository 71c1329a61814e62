import { BellOff } from "lucide-react";
import { useState } from "react";
import { ask, hasCode } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { useAsk } from "../../api/run.ts";
import { workgroup } from "../../api/session.ts";
import { href } from "../../lib/route.ts";
import { cut, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Scroll, Table } from "../../ui/layout.tsx";
import { Confirm, textIn } from "../../ui/overlays.tsx";
import { Await, Empty } from "../../ui/States.tsx";

const path = "alerts/suppressions";

interface Suppression {
  id: string;
  rule_id: string | null;
  fields: Record<string, string> | null;
  reason: string;
  expires: string;
  created_by: string;
}

const spell = ([name, value]: [string, string]) => printable(`${name} = ${cut(value, 120)}`);

/** An alert keeps only the first KiB of a value, and a suppression compares all of it. */
const isCut = (value: string) => value.endsWith("…") && new Blob([value]).size >= 1024;

export function SuppressDialog({
  rule,
  fields,
  onClose,
}: {
  rule: string;
  fields: Record<string, string>;
  onClose: () => void;
}) {
  const suppress = (form: FormData) => {
    const kept = Object.entries(fields).filter((_, index) => form.has(`field-${index}`));
    const body = {
      rule_id: rule,
      fields: Object.fromEntries(kept),
      reason: textIn(form, "reason"),
      expires: textIn(form, "expires"),
    };
    return ask(path, { body, query: { workgroup: workgroup() } });
  };
  return (
    <Confirm title="Suppress alerts like this" verb="Suppress" act={suppress} onClose={onClose}>
      <p>
        This rule's further matches are recorded but sent to nobody, if they have all the values that are
        ticked.
      </p>
      {Object.entries(fields).map((pair, index) => (
        <label key={pair[0]} className="check">
          <input
            type="checkbox"
            name={`field-${index}`}
            disabled={isCut(pair[1])}
            defaultChecked={!isCut(pair[1]) && pair[0] !== "list_version"}
          />
          <span>
            <code>{spell(pair)}</code>{" "}
            {isCut(pair[1]) && (
              <span className="faint">Too long to be matched, so any value is covered.</span>
            )}
          </span>
        </label>
      ))}
      <label className="field">
        Reason
        <input name="reason" required />
      </label>
      <label className="field">
        For how long
        <input name="expires" required defaultValue="7d" />
      </label>
    </Confirm>
  );
}

export function Suppressions() {
  const me = useMe();
  const call = { query: { workgroup: workgroup() } };
  const query = useAsk<{ suppressions: Suppression[] }>(path, call);
  const [ending, setEnding] = useState<Suppression>();
  if (hasCode(query.error, "NOT_FOUND")) {
    return (
      <Empty icon={BellOff} title="You can see no suppressions">
        <p>
          Either there has been none yet, or you have no grant on <code>system.alert_suppressions</code>.
        </p>
      </Empty>
    );
  }
  return (
    <Await query={query} what="suppressions">
      {({ suppressions }) =>
        suppressions.length === 0 ? (
          <Empty icon={BellOff} title="Nothing is suppressed">
            <p>To quiet a rule for a while, open one of its alerts and choose More, then Suppress.</p>
          </Empty>
        ) : (
          <Scroll label="Suppressions">
            <Table
              label="Suppressions in force"
              head={["Reason", "Rule", "Values", "Until (UTC)", "By", "Action"]}
            >
              {suppressions.map((each) => (
                <tr key={each.id}>
                  <td className="wraps">{printable(each.reason)}</td>
                  <td>
                    {each.rule_id ? (
                      <a href={href("alerts", { rule: each.rule_id, status: "all" })} title="Its alerts">
                        {printable(each.rule_id)}
                      </a>
                    ) : (
                      "Any"
                    )}
                  </td>
                  <td className="wide wraps">
                    <code>
                      {Object.entries(each.fields ?? {})
                        .map(spell)
                        .join(", ") || "Any"}
                    </code>
                  </td>
                  <td className="time">{formatTime(each.expires, true)}</td>
                  <td>{printable(each.created_by)}</td>
                  <td>
                    <button className="link" disabled={me.viewed} onClick={() => setEnding(each)}>
                      End now
                    </button>
                  </td>
                </tr>
              ))}
            </Table>
            {ending && (
              <Confirm
                title="End the suppression"
                verb="End it"
                act={() => ask(`${path}/${ending.id}`, { ...call, method: "DELETE" })}
                onClose={() => setEnding(undefined)}
              >
                <p>Matches that “{printable(ending.reason)}” covered will alert again.</p>
              </Confirm>
            )}
          </Scroll>
        )
      }
    </Await>
  );
}
