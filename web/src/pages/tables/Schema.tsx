import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { fieldsQuery } from "../../api/catalog.ts";
import { matches, printable } from "../../lib/text.ts";
import { FilterBox } from "../../ui/controls.tsx";
import { FieldMarks } from "../../ui/FieldMarks.tsx";
import { Scroll, Table } from "../../ui/layout.tsx";
import { Await } from "../../ui/States.tsx";

export function Schema({ table }: { table: string }) {
  const query = useQuery(fieldsQuery(table));
  const [typed, setTyped] = useState("");
  return (
    <Await query={query} what="the schema">
      {(fields) => (
        <>
          <div className="bar">
            <FilterBox label="Find a field" value={typed} onChange={setTyped} />
          </div>
          <Scroll label="Schema">
            <Table label="Fields" head={["Field", "Type", "Skips files by", "Comment"]}>
              {fields
                .filter(({ column_name: name, partitioned_by: partition, indexed_as: indexed }) =>
                  matches(`${name} ${partition ? "partition" : ""} ${indexed ? "indexed" : ""}`, typed),
                )
                .map((field) => {
                  const name = printable(field.column_name);
                  const start = name.lastIndexOf(".") + 1;
                  return (
                    <tr key={field.column_name}>
                      <td>
                        <code>
                          <span className="faint">{name.slice(0, start)}</span>
                          {name.slice(start)}
                        </code>
                      </td>
                      <td>
                        <code className="faint">{printable(field.column_type.toLowerCase())}</code>
                      </td>
                      <td>
                        <FieldMarks field={field} />{" "}
                        <span className="faint">
                          {printable(field.partitioned_by ?? field.indexed_as ?? "")}
                        </span>
                      </td>
                      <td className="wide faint">{printable(field.comment ?? "")}</td>
                    </tr>
                  );
                })}
            </Table>
          </Scroll>
        </>
      )}
    </Await>
  );
}
