import { useState, type ReactNode } from "react";
import type { Field } from "../api/values.ts";
import { counted, matches, printable } from "../lib/text.ts";
import { CopyButton, FilterBox } from "./controls.tsx";
import { Value } from "./Value.tsx";

const mostFields = 500;
const longestValue = 1000;

interface Props {
  fields: readonly Field[];
  /** Further buttons for a field. */
  tools?: ((field: Field) => ReactNode) | undefined;
}

function Entry({ field, tools }: { field: Field; tools: ReactNode }) {
  const [whole, setWhole] = useState(false);
  return (
    <div>
      <dt>
        {printable(field.name)
          .split(/(?<=\.)/)
          .map((part, index) => (
            <span key={index}>{part}</span>
          ))}
      </dt>
      <dd>
        <Value field={field.name} text={field.text} most={whole ? Infinity : longestValue} />
        {!whole && field.text.length > longestValue && (
          <button className="link" onClick={() => setWhole(true)}>
            Show all {counted(field.text.length, "character")}
          </button>
        )}
        <span className="tools">
          {tools}
          <CopyButton label={`Copy ${field.name}`} text={() => field.text} />
        </span>
      </dd>
    </div>
  );
}

export function FieldList({ fields, tools }: Props) {
  const [typed, setTyped] = useState("");
  const found = fields.filter(({ name, text }) => matches(`${name} ${text}`, typed));
  return (
    <div className="stack">
      {(fields.length > 12 || typed) && (
        <FilterBox label="Find a field or a value" value={typed} onChange={setTyped} />
      )}
      <dl className="field-list">
        {found.slice(0, mostFields).map((field, index) => (
          <Entry key={`${index} ${field.name}`} field={field} tools={tools?.(field)} />
        ))}
      </dl>
      {found.length === 0 && <p className="faint">{typed ? "No field has that." : "Every field is NULL."}</p>}
      {found.length > mostFields && (
        <p className="faint">{counted(found.length - mostFields, "more field")}. Type above to find one.</p>
      )}
    </div>
  );
}
