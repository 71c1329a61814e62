import type { TableField } from "../api/catalog.ts";
import { Badge } from "./controls.tsx";

/** Says that a condition on the field lets a query skip files. */
export function FieldMarks({ field }: { field: TableField }) {
  return (
    <>
      {field.partitioned_by && (
        <Badge tone="warn" title={`Partitioned by ${field.partitioned_by}`}>
          partition
        </Badge>
      )}
      {field.indexed_as && (
        <Badge tone="accent" title={`In the index, as ${field.indexed_as}`}>
          indexed
        </Badge>
      )}
    </>
  );
}
