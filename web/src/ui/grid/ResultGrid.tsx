import { useMemo, useState, type ReactNode } from "react";
import type { Result, Wire } from "../../api/results.ts";
import { filledLeaves, rowJson } from "../../api/values.ts";
import { formatCount } from "../../lib/text.ts";
import { RowDrawer } from "../RowDrawer.tsx";
import { leafColumn, type GridColumn } from "./columns.ts";
import { Grid } from "./Grid.tsx";

interface Props {
  label: string;
  result: Result;
  partial?: boolean;
  /** Changes the columns. The drawer still shows every field. */
  arrange?: (columns: GridColumn<Wire[]>[]) => GridColumn<Wire[]>[];
  /** Goes above the row's fields. */
  about?: (row: Wire[]) => ReactNode;
}

/** A result with a column for each field, and a drawer for one row. */
export function ResultGrid({ label, result, partial = false, arrange, about }: Props) {
  const [chosen, setChosen] = useState<Wire[]>();
  const columns = useMemo(() => {
    const all = filledLeaves(result).map(leafColumn);
    return arrange?.(all) ?? all;
  }, [result, arrange]);
  const opened = chosen ? result.rows.indexOf(chosen) : -1;
  return (
    <div className="split">
      <Grid
        key={columns.map(({ name }) => name).join()}
        label={label}
        columns={columns}
        rows={result.rows}
        partial={partial}
        opened={opened < 0 ? undefined : opened}
        onOpen={(index) => setChosen(result.rows[index])}
      />
      {chosen && opened >= 0 && (
        <RowDrawer
          label="Row"
          heading={`Row ${formatCount(opened + 1)}`}
          json={rowJson(result, chosen)}
          onClose={() => setChosen(undefined)}
        >
          {about?.(chosen)}
        </RowDrawer>
      )}
    </div>
  );
}
