import { Link } from "lucide-react";
import { useState } from "react";
import { useMe } from "../../api/me.ts";
import { useAsk } from "../../api/run.ts";
import { workgroup } from "../../api/session.ts";
import { fieldsOf } from "../../api/values.ts";
import { go, here, href } from "../../lib/route.ts";
import { caption, formatCount, printable } from "../../lib/text.ts";
import { formatTime } from "../../lib/time.ts";
import { Badge, CopyButton, Level } from "../../ui/controls.tsx";
import { FieldList } from "../../ui/FieldList.tsx";
import { Facts, Section } from "../../ui/layout.tsx";
import { Drawer } from "../../ui/overlays.tsx";
import { Await, Message, Note } from "../../ui/States.tsx";
import { Value } from "../../ui/Value.tsx";
import { statusTones, type AlertDetails, type AlertEvent, type Finding } from "./api.ts";
import { Actions, Activity } from "./Triage.tsx";

const firstEvents = 10;
const mostEvents = 200;

/** Who, where and what, which a rule often does not test. */
const telling = [
  "src_endpoint.ip",
  "dst_endpoint.ip",
  "actor.user.name",
  "user.name",
  "device.hostname",
  "api.operation",
  "http_request.url.path",
  "process.cmd_line",
];

function Match({ match }: { match: AlertEvent }) {
  const [open, setOpen] = useState(false);
  const all = fieldsOf(match.event);
  const tested = Object.entries(match.fields).map(([name, text]) => ({ name, text }));
  const more = all.filter(({ name }) => telling.includes(name));
  const brief = [...more, ...tested.filter(({ text }) => !more.some((field) => field.text === text))];
  return (
    <li className="card stack">
      <div className="row">
        <span className="time">{formatTime(match.ts)}</span>
        <span className="faint clip">{printable(match.table ?? "")}</span>
        {match.related && <Badge>led to the match</Badge>}
        {match.event && (
          <button className="link push" aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? "Fewer fields" : "All fields"}
          </button>
        )}
      </div>
      <FieldList fields={open ? all : brief} />
    </li>
  );
}

function About({ alert, rule }: { alert: Finding; rule: AlertDetails["rule"] }) {
  const { finding_info: info = {}, start_time: first, end_time: last } = alert;
  const attacks = info.attacks?.flatMap(({ tactic, technique, sub_technique: sub }) => [
    tactic?.name,
    (sub ?? technique)?.uid,
  ]);
  // That of a saved list, or of a failure, is KIND:NAME and in no file.
  const ruleId = rule?.id ?? info.analytic?.uid;
  const title = printable(rule?.title ?? info.analytic?.name ?? ruleId ?? "");
  return (
    <Facts
      pairs={[
        [
          "Seen (UTC)",
          first !== undefined &&
            [...new Set([first, last ?? first].map((time) => formatTime(time, true)))].join(" to "),
        ],
        [
          "Rule",
          ruleId &&
            (/^\w+:/.test(ruleId) ? (
              title
            ) : (
              <a href={href("alerts", { tab: "rules", id: ruleId })}>{title}</a>
            )),
        ],
        ["Tables", printable(info.data_sources?.join(", ") ?? "")],
        ["ATT&CK", printable([...new Set(attacks)].filter(Boolean).join(", "))],
        ["Assignee", printable(alert.assignee?.name ?? "Nobody")],
      ]}
    />
  );
}

function Details({
  id,
  details,
  onMore,
}: {
  id: string;
  details: AlertDetails;
  onMore: (() => void) | undefined;
}) {
  const me = useMe();
  const { alert, rule, events, notices } = details;
  const status = alert.status?.toLowerCase().replace(" ", "_") ?? "";
  const matches = events.filter(({ related }) => !related).length;
  return (
    <>
      <div className="stack">
        <div className="row">
          <Level level={alert.severity ?? ""} />
          <Badge tone={statusTones[status] ?? "plain"}>{caption(status)}</Badge>
        </div>
        <h3 className="title">
          <Value text={alert.finding_info?.title ?? ""} />
        </h3>
        {alert.finding_info?.desc && <p>{printable(alert.finding_info.desc, true)}</p>}
        <About alert={alert} rule={rule} />
        {!me.viewed && <Actions id={id} status={status} details={details} />}
      </div>
      {[alert.unmapped?.notice, ...notices].map(
        (notice) =>
          notice && (
            <Note key={notice}>
              <Message text={notice} />
            </Note>
          ),
      )}
      <Section
        title="Matching events"
        aside={
          <span className="faint">
            {matches < (alert.count ?? 0) && `${formatCount(matches)} of `}
            {formatCount(alert.count ?? 0)}
          </span>
        }
      >
        <ul className="stack">
          {events.map((match, index) => (
            <Match key={index} match={match} />
          ))}
        </ul>
        {onMore && events.length >= firstEvents && <button onClick={onMore}>Show up to {mostEvents}</button>}
      </Section>
      {rule && (
        <details>
          <summary>The rule, as it was then</summary>
          <pre>{printable(rule.text, true)}</pre>
        </details>
      )}
      <Activity id={id} history={alert.unmapped?.history ?? []} />
    </>
  );
}

export function AlertDrawer({ id }: { id: string }) {
  const [widened, setWidened] = useState("");
  const events = widened === id ? mostEvents : firstEvents;
  // Only an id's own characters, so that an address cannot steer the request to another route.
  const query = useAsk<AlertDetails>(`alerts/${/^[0-9a-f]+$/i.test(id) ? id : "-"}`, {
    query: { events, workgroup: workgroup() },
  });
  return (
    <Drawer
      wide
      label="Alert"
      heading={`Alert ${printable(id.slice(0, 8))}`}
      tools={<CopyButton icon={Link} label="Copy a link to this alert" text={() => location.href} />}
      onClose={() => go(here({ id: null }), true)}
    >
      <Await query={query} what="the alert">
        {(details) => (
          <Details
            key={id}
            id={id}
            details={details}
            onMore={widened === id ? undefined : () => setWidened(id)}
          />
        )}
      </Await>
    </Drawer>
  );
}
