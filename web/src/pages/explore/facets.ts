export interface Facet {
  field: string;
  values: { value: string; count: number }[];
}

export const mostValues = 6;
const mostFacets = 7;

/** What analysts most often narrow by, in OCSF's names. */
const usual = [
  "table",
  "indicator",
  "src_endpoint.ip",
  "actor.user.name",
  "user.name",
  "api.operation",
  "action",
  "status",
  "dst_endpoint.ip",
  "dst_endpoint.port",
  "http_response.code",
  "http_request.url.path",
  "query.hostname",
  "process.name",
  "device.hostname",
  "activity_name",
  "cloud.region",
];

export function countValues(values: readonly (string | null | undefined)[]): Facet["values"] {
  const counts = new Map<string, number>();
  for (const value of values) if (typeof value === "string") counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts]
    .map(([value, count]) => ({ value, count }))
    .sort((a, b) => b.count - a.count || a.value.localeCompare(b.value));
}

/** Those that were asked for, then the usual ones, and if those are few, others whose values repeat. */
export function chooseFacets(
  fields: readonly string[],
  asked: readonly string[],
  valuesOf: (field: string) => (string | null | undefined)[],
): string[] {
  const known = usual.filter((field) => fields.includes(field));
  const repeats = (field: string) => {
    const values = valuesOf(field);
    const distinct = countValues(values).length;
    return distinct > 1 && distinct <= values.length / 2;
  };
  const others = known.length < 3 ? fields.filter(repeats) : [];
  const chosen = [...new Set([...known, ...others])].slice(0, mostFacets);
  return [...new Set([...asked.filter((field) => fields.includes(field)), ...chosen])];
}
