import { href } from "./route.ts";
import { outline } from "./sql.ts";

const octet = String.raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const ipv4 = String.raw`${octet}(?:\.${octet}){3}`;
const hash = "[0-9a-f]{128}|[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}";
const byShape = new RegExp(`^(?:${ipv4}|${hash})$`, "i");
const withinText = new RegExp(String.raw`(?<![\w.])(${ipv4}|${hash})(?!\w|\.\d)`, "i");
const byName =
  /(^|[._])(user\.(name|uid|uid_alt)|credential_uid|user_?name|user|account|email(_addr)?|host_?name|domain|instance_uid|accesskeyid)$/i;

function isIpv6(text: string): boolean {
  return /^[0-9a-f:.]{3,45}$/i.test(text) && URL.canParse(`http://[${text}]/`);
}

/** Whether the value is an address, a hash, or by its field's name a user or a host. */
export function isIndicator(field: string, value: string): boolean {
  if (value.length > 512) return false;
  if (byShape.test(value) || (value.includes(":") && isIpv6(value))) return true;
  return byName.test(field) && /[\p{L}\d]/u.test(value) && !/^[[{]/.test(value);
}

/** The text in parts, of which every second is an address or a hash. */
export function splitAtIndicators(text: string): string[] {
  return text.split(withinText);
}

export interface Terms {
  values: string[];
  /** A quoted value is searched for as it is, even if it looks like a mistyped address. */
  lenient: boolean;
}

/** Values are apart by spaces, commas or semicolons, unless they are in double quotes. */
export function readTerms(typed: string): Terms {
  const found = [...typed.matchAll(/"((?:[^"]|"")*)"|[a-z]+:\/\/\S*[^\s,;]|[^\s,;]+/gi)];
  return {
    values: found.map(([word, quoted]) => quoted?.replaceAll('""', '"') ?? word).filter(Boolean),
    lenient: found.some(([, quoted]) => quoted !== undefined),
  };
}

export function spellTerm(value: string): string {
  const plain = byShape.test(value) || isIpv6(value) || /^[a-z][a-z_-]*$/i.test(value);
  return plain ? value : `"${value.replaceAll('"', '""')}"`;
}

export function isSql(typed: string): boolean {
  return /^[\s(]*(?:select|with|from|values|pivot|unpivot)\s/i.test(outline(typed));
}

/** Everything that the lake has on the value. */
export function timelineOf(value: string): string {
  return href("explore", { q: spellTerm(value) });
}
