// eslint-disable-next-line no-control-regex -- they are what it looks for
const unprintable = /[\u0000-\u001f\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;
const named: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out control characters, invisible ones and those that turn the direction of text. */
export function printable(text: string, keepLines = false): string {
  return (keepLines ? text.replaceAll("\r\n", "\n") : text).replace(unprintable, (character) => {
    if (keepLines && (character === "\n" || character === "\t")) return character;
    return named[character] ?? `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  });
}

export function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "in_progress" as "In progress". */
export function caption(name: string): string {
  return capital(name.replace(/[_-]/g, " "));
}

const whole = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const formatCount = (count: number): string => whole.format(count);
export const formatBrief = (count: number): string => brief.format(count);

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function formatSize(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power] ?? ""}`;
}

/** Whether `text` has every word of what was typed in a filter box. */
export function matches(text: string, typed: string): boolean {
  const lower = text.toLowerCase();
  return typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
