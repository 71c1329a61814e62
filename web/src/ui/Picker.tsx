import { useState, type ReactNode } from "react";
import { counted, matches, printable } from "../lib/text.ts";
import { FilterBox } from "./controls.tsx";
import { Scroll } from "./layout.tsx";

const mostShown = 300;

export interface Item {
  group: string;
  name: string;
}

interface Props<T extends Item> {
  /** Such as "table". */
  noun: string;
  items: readonly T[];
  children: (item: T) => ReactNode;
}

/** A side list in groups, with a box that narrows it. */
export function Picker<T extends Item>({ noun, items, children }: Props<T>) {
  const [typed, setTyped] = useState("");
  const found = items.filter(({ group, name }) => matches(`${group}.${name}`, typed));
  const groups = Map.groupBy(found.slice(0, mostShown), ({ group }) => group);
  return (
    <>
      <div className="bar">
        <FilterBox label={`Find a ${noun}`} value={typed} onChange={setTyped} />
      </div>
      <Scroll label={`List of ${noun}s`}>
        {[...groups].map(([group, members]) => (
          <div key={group} className="picker-group">
            <h2>{printable(group)}</h2>
            <ul>
              {members.map((item) => (
                <li key={item.name}>{children(item)}</li>
              ))}
            </ul>
          </div>
        ))}
        {found.length === 0 && (
          <p className="hint">{typed ? `No ${noun} has that name.` : `You can see no ${noun} yet.`}</p>
        )}
        {found.length > mostShown && (
          <p className="hint">{counted(found.length - mostShown, `more ${noun}`)}. Type to find one.</p>
        )}
      </Scroll>
    </>
  );
}
