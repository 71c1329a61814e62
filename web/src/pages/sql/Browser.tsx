import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Play } from "lucide-react";
import { useState } from "react";
import { fieldsQuery, queryableQuery } from "../../api/catalog.ts";
import { fieldNames, quoteName, quoteTable, splitField } from "../../lib/sql.ts";
import { printable } from "../../lib/text.ts";
import { IconButton } from "../../ui/controls.tsx";
import { FieldMarks } from "../../ui/FieldMarks.tsx";
import { Picker } from "../../ui/Picker.tsx";
import { Await } from "../../ui/States.tsx";

interface Actions {
  onInsert: (text: string) => void;
  onRun: (sql: string) => void;
}

function Fields({ table, onInsert }: { table: string } & Pick<Actions, "onInsert">) {
  const query = useQuery(fieldsQuery(table));
  const known = fieldNames(query.data ?? []);
  return (
    <Await query={query} what="fields">
      {(fields) => (
        <ul className="fields">
          {fields.map((field) => {
            const path = splitField(field.column_name, known);
            const sql = path
              .map((name, index) =>
                name.replace(
                  /^(.*?)((?:\[\])*)$/s,
                  (_all, bare: string, lists: string) =>
                    quoteName(bare, index > 0) + lists.replaceAll("[]", "[1]"),
                ),
              )
              .join(".");
            return (
              <li key={field.column_name}>
                <button
                  title={[field.column_name, field.column_type, field.comment].filter(Boolean).join(" · ")}
                  style={{ paddingLeft: 14 + 12 * path.length }}
                  onClick={() => onInsert(sql)}
                >
                  <span>{printable(path.at(-1) ?? "")}</span>
                  <FieldMarks field={field} />
                  <small>{field.column_type.replace(" WITH TIME ZONE", "TZ").toLowerCase()}</small>
                </button>
              </li>
            );
          })}
        </ul>
      )}
    </Await>
  );
}

function Branch({ group, name, onInsert, onRun }: { group: string; name: string } & Actions) {
  const [open, setOpen] = useState(false);
  const table = `${group}.${name}`;
  return (
    <>
      <div className="entry">
        <button aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="twist" />
          <span>{printable(name)}</span>
        </button>
        <span className="tools">
          <IconButton
            icon={Play}
            label={`Show rows of ${table}`}
            onClick={() => onRun(`SELECT *\nFROM ${quoteTable(table)}\nLIMIT 100`)}
          />
        </span>
      </div>
      {open && <Fields table={table} onInsert={onInsert} />}
    </>
  );
}

export function Browser(actions: Actions) {
  const query = useQuery(queryableQuery);
  return (
    <Await query={query} what="tables">
      {(tables) => (
        <Picker noun="table" items={tables.map(({ database, table }) => ({ group: database, name: table }))}>
          {(item) => <Branch {...item} {...actions} />}
        </Picker>
      )}
    </Await>
  );
}
