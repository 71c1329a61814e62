import type { Tone } from "../../ui/controls.tsx";

export interface Rule {
  rule_id: string;
  title: string;
  kind: string;
  level: string;
  state: string;
  tables: string[];
  reason: string;
  file: string;
  description: string;
  author: string;
  tags: string[];
  text?: string;
}

const states: Record<string, [string, Tone]> = {
  runs: ["Runs", "good"],
  no_table: ["No logs you read", "plain"],
  no_source: ["No source", "plain"],
  cannot_run: ["Cannot run", "warn"],
  invalid: ["Invalid", "bad"],
};

export function stateOf(state: string): [string, Tone] {
  return states[state] ?? [state, "plain"];
}

/** MITRE ATT&CK's tactics, in the order of an intrusion, as Sigma's tags spell them. */
const tactics = `reconnaissance resource-development initial-access execution persistence privilege-escalation
  defense-evasion credential-access discovery lateral-movement collection command-and-control exfiltration
  impact`.split(/\s+/);

export function tacticsOf({ tags }: Rule): string[] {
  return tags.flatMap(
    (tag) => /^attack\.([a-z_-]+)$/.exec(tag.toLowerCase())?.[1]?.replaceAll("_", "-") ?? [],
  );
}

/** Also has the tactics that no rule covers, and any that ATT&CK has added. */
export function coverageOf(rules: readonly Rule[]): { tactic: string; running: number; total: number }[] {
  return [...new Set([...tactics, ...rules.flatMap(tacticsOf)])].map((tactic) => {
    const tagged = rules.filter((rule) => tacticsOf(rule).includes(tactic));
    return { tactic, running: tagged.filter(({ state }) => state === "runs").length, total: tagged.length };
  });
}
