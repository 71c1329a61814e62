import { isIndicator, splitAtIndicators, timelineOf } from "../lib/indicators.ts";
import { cut, printable } from "../lib/text.ts";

interface Props {
  /** The field's name, which tells users and hosts from other text. */
  field?: string;
  text: string;
  most?: number;
  /** A grid reaches its links by a key of its own. */
  tabIndex?: number;
}

/** Text from a log. Each address, user or hash in it links to its timeline, and nothing links anywhere else. */
export function Value({ field = "", text, most = 2000, tabIndex }: Props) {
  const parts = isIndicator(field, text) ? ["", text] : splitAtIndicators(text.slice(0, most + 200));
  let room = most;
  const shown = [];
  for (const [index, part] of parts.entries()) {
    const label = printable(cut(part, Math.max(room, 0)));
    shown.push(
      index % 2 === 0 ? (
        label
      ) : (
        <a
          key={index}
          className="pivot"
          href={timelineOf(part)}
          tabIndex={tabIndex}
          title="Timeline across all sources"
        >
          {label}
        </a>
      ),
    );
    room -= part.length;
    if (room < 0) break;
  }
  return shown;
}

/** The first value in the text that Value links. */
export function firstIndicator(field: string, text: string): string | undefined {
  return isIndicator(field, text) ? text : splitAtIndicators(text)[1];
}
