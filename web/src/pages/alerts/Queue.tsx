import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BellOff, ChevronLeft, ChevronRight, RefreshCw, X } from "lucide-react";
import { useEffect, useState } from "react";
import { ask, hasCode } from "../../api/http.ts";
import { useMe } from "../../api/me.ts";
import { workgroup } from "../../api/session.ts";
import { useKey } from "../../lib/keys.ts";
import { go, here, href, useParam } from "../../lib/route.ts";
import { caption, counted, cut, formatCount, printable } from "../../lib/text.ts";
import { formatTime, isoSpan, minute, readSpan } from "../../lib/time.ts";
import { Badge, Choice, IconButton, Level } from "../../ui/controls.tsx";
import { Scroll, Table } from "../../ui/layout.tsx";
import { Await, Empty, Problem } from "../../ui/States.tsx";
import { TimePicker, useRange } from "../../ui/TimePicker.tsx";
import { AlertDrawer } from "./AlertDrawer.tsx";
import { levels, statusTones, useTriage, type AlertSummary, type Triage } from "./api.ts";

const pageSize = 100;
const statuses = ["open", "new", "in_progress", "resolved", "archived", "suppressed", "all"];

function Bulk({ ids, onDone }: { ids: string[]; onDone: () => void }) {
  const triage = useTriage();
  const actions: [string, Omit<Triage, "ids">][] = [
    ["Assign to me", { assignee: "me" }],
    ["Acknowledge", { status: "in_progress" }],
    ["Close", { status: "resolved" }],
    ["Archive", { status: "archived" }],
  ];
  return (
    <>
      <div className="bar chosen" role="group" aria-label="For the chosen alerts">
        <b>{counted(ids.length, "alert")} chosen</b>
        {actions.map(([verb, change]) => (
          <button
            key={verb}
            disabled={triage.isPending}
            onClick={() => triage.mutate({ ids, ...change }, { onSuccess: onDone })}
          >
            {verb}
          </button>
        ))}
      </div>
      {triage.isError && <Problem error={triage.error} />}
    </>
  );
}

function List({ alerts }: { alerts: AlertSummary[] }) {
  const me = useMe();
  const opened = useParam("id");
  const [ticked, setTicked] = useState<string[]>([]);
  const ids = alerts.map(({ id }) => id);
  const chosen = ids.filter((id) => ticked.includes(id));
  useKey((key) => {
    const step = { j: 1, k: -1 }[key];
    const next = step && ids[Math.max(ids.indexOf(opened) + step, 0)];
    if (!next) return false;
    go(here({ id: next }), true);
    document.getElementById(`alert-${next}`)?.focus();
    return true;
  });
  const box = (label: string, checked: boolean, next: string[]) => (
    <input
      type="checkbox"
      aria-label={label}
      disabled={me.viewed}
      checked={checked}
      onChange={() => setTicked(next)}
    />
  );
  const all = chosen.length === ids.length;
  return (
    <>
      <Scroll label="Queue">
        <Table
          label="Alerts"
          head={[
            box("Choose all", all, all ? [] : ids),
            "Level",
            "Alert",
            "Status",
            "#Events",
            "Last seen (UTC)",
            "Assignee",
          ]}
        >
          {alerts.map(({ id, level, title, status, count, last_seen: seen, assignee }) => (
            <tr key={id} className={id === opened ? "linked current" : "linked"}>
              <td className="tick">
                {box(
                  `Choose ${cut(title, 80)}`,
                  chosen.includes(id),
                  chosen.includes(id) ? chosen.filter((each) => each !== id) : [...chosen, id],
                )}
              </td>
              <td>
                <Level level={level} />
              </td>
              <td className="wide">
                <a id={`alert-${id}`} href={here({ id })} aria-current={id === opened || undefined}>
                  {printable(title)}
                </a>
              </td>
              <td>
                <Badge tone={statusTones[status] ?? "plain"}>{caption(status)}</Badge>
              </td>
              <td className="number">{formatCount(count ?? 0)}</td>
              <td className="time">{formatTime(seen ?? "", true)}</td>
              <td>{printable(cut(assignee ?? "", 30))}</td>
            </tr>
          ))}
        </Table>
      </Scroll>
      {chosen.length > 0 && <Bulk ids={chosen} onDone={() => setTicked([])} />}
    </>
  );
}

function NoAlerts({ filtered }: { filtered: boolean }) {
  return (
    <Empty icon={BellOff} title={filtered ? "No alert matches" : "No open alerts"}>
      <p>
        A rule alerts on what arrives after it was added; backtest it for stored events. You see an alert only
        if you may read all that its rule read.
      </p>
      <div className="row">
        <a className="button" href={href("alerts", { status: "all" })}>
          Show all alerts
        </a>
        <a className="button" href={href("alerts", { tab: "rules" })}>
          See the rules
        </a>
      </div>
    </Empty>
  );
}

export function Queue() {
  const [status, level, assignee, rule, id] = [
    useParam("status", "open"),
    useParam("level"),
    useParam("assignee"),
    useParam("rule"),
    useParam("id"),
  ];
  const range = useRange();
  const offset = Math.max(Number.parseInt(useParam("offset")) || 0, 0);
  const filters = { status: status === "all" ? "" : status, level, assignee, rule, offset, limit: pageSize };
  const query = useQuery({
    queryKey: ["alerts", filters, range],
    queryFn: ({ signal }) =>
      ask<{ alerts: AlertSummary[]; more: boolean }>("alerts", {
        query: { ...filters, ...isoSpan(readSpan(range.since, range.until)), workgroup: workgroup() },
        signal,
      }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data !== undefined && minute,
  });
  const set = (name: string) => (value: string) => go(here({ [name]: value, offset: null }));
  const turn = (step: number) => go(here({ offset: String(offset + step * pageSize) }));
  const shown = query.data?.alerts.length ?? 0;
  const pastTheEnd = offset > 0 && query.isSuccess && !query.isPlaceholderData && shown === 0;
  useEffect(() => {
    if (pastTheEnd) go(here({ offset: null }), true);
  }, [pastTheEnd]);
  return (
    <div className="split">
      <div className="column queue">
        <div className="bar wrap">
          <Choice
            label="Status"
            value={status}
            options={statuses.map((each) => [each, caption(each)] as const)}
            onChange={set("status")}
          />
          <Choice
            label="Level"
            value={level}
            options={[
              ["", "Any"],
              ...levels.slice(1).map((each) => [each, `${caption(each)} and above`] as const),
            ]}
            onChange={set("level")}
          />
          <Choice
            label="Assignee"
            value={assignee}
            options={[
              ["", "Anyone"],
              ["me", "Me"],
              ["none", "Nobody"],
            ]}
            onChange={set("assignee")}
          />
          <TimePicker clears={["offset"]} />
          {rule && (
            <button
              className="chip"
              aria-label="Show the alerts of all rules"
              onClick={() => set("rule")("")}
            >
              rule = {printable(cut(rule, 40))}
              <X />
            </button>
          )}
          <span className="push" />
          {(offset > 0 || query.data?.more) && (
            <>
              <span className="faint">
                {formatCount(offset + 1)} to {formatCount(offset + shown)}
              </span>
              <IconButton icon={ChevronLeft} label="Newer" disabled={offset === 0} onClick={() => turn(-1)} />
              <IconButton
                icon={ChevronRight}
                label="Older"
                disabled={!query.data?.more}
                onClick={() => turn(1)}
              />
            </>
          )}
          <IconButton icon={RefreshCw} label="Refresh" onClick={() => void query.refetch()} />
        </div>
        {hasCode(query.error, "NOT_FOUND") ? (
          <Empty icon={BellOff} title="You can see no alerts">
            <p>
              Either detection has not run yet, or you have no grant on <code>system.alerts</code>.
            </p>
            <div className="row">
              <a className="button" href={href("alerts", { tab: "rules" })}>
                See the rules
              </a>
              <a className="button" href={href("access", { tab: "why", table: "system.alerts" })}>
                Check your access
              </a>
            </div>
          </Empty>
        ) : (
          <Await query={query} what="alerts">
            {({ alerts }) =>
              alerts.length > 0 ? (
                <List alerts={alerts} />
              ) : (
                <NoAlerts
                  filtered={
                    status !== "open" || Boolean(level || assignee || rule || range.since || range.until)
                  }
                />
              )
            }
          </Await>
        )}
      </div>
      {id && <AlertDrawer id={id} />}
    </div>
  );
}
