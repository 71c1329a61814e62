import { useMutation, useQueryClient } from "@tanstack/react-query";
import { ask } from "../../api/http.ts";
import { workgroup } from "../../api/session.ts";
import type { Tone } from "../../ui/controls.tsx";

export interface AlertSummary {
  id: string;
  title: string;
  level: string;
  status: string;
  count: number | null;
  last_seen: string | null;
  rule_id: string;
  assignee: string | null;
}

export interface AlertEvent {
  table: string | null;
  ts: string;
  related: boolean;
  fields: Record<string, string>;
  event: object | null;
}

export interface Change {
  ts: string;
  principal: string;
  action: string;
  text: string;
}

/** An OCSF Detection Finding. A data filter may have hidden any part. */
export interface Finding {
  finding_info?: {
    uid?: string;
    title?: string;
    desc?: string;
    analytic?: { uid?: string; name?: string };
    attacks?: Attack[];
    data_sources?: string[];
  };
  severity?: string;
  status?: string;
  count?: number;
  start_time?: number;
  end_time?: number;
  assignee?: { name?: string };
  unmapped?: { history?: Change[]; notice?: string };
}

interface Attack {
  tactic?: { name?: string };
  technique?: { uid?: string };
  sub_technique?: { uid?: string };
}

export interface AlertDetails {
  alert: Finding;
  rule: { id: string; version: string; kind: string; title: string; author: string; text: string } | null;
  events: AlertEvent[];
  notices: string[];
}

export interface Triage {
  ids: string[];
  status?: string;
  assignee?: string;
  comment?: string | undefined;
}

export const levels = ["informational", "low", "medium", "high", "critical"];

export const statusTones: Record<string, Tone> = { new: "accent", in_progress: "warn", resolved: "good" };

export function useTriage() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (body: Triage) => ask("alerts/triage", { body, query: { workgroup: workgroup() } }),
    onSuccess: () =>
      client.invalidateQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith("alerts") }),
  });
}
