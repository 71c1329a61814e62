import { ArrowDown, ArrowUp } from "lucide-react";
import type { PointerEvent } from "react";
import { printable } from "../../lib/text.ts";
import type { GridColumn, Order } from "./columns.ts";

interface Props<Row> {
  id: string | undefined;
  column: GridColumn<Row>;
  index: number;
  left: number;
  width: number;
  order: Order | undefined;
  onSort: () => void;
  onResize: (width: number) => void;
}

export function HeaderCell<Row>({ id, column, index, left, width, order, onSort, onResize }: Props<Row>) {
  const sorted = order?.column === column.name ? order : undefined;
  const drag = (event: PointerEvent<HTMLElement>) => {
    const cell = event.currentTarget.parentElement;
    if (cell && event.currentTarget.hasPointerCapture(event.pointerId))
      onResize(event.clientX - cell.getBoundingClientRect().left);
  };
  return (
    <div
      id={id}
      role="columnheader"
      aria-colindex={index + 1}
      aria-sort={sorted && (sorted.descending ? "descending" : "ascending")}
      className={column.numeric ? "number" : undefined}
      title={[column.name, column.type].join(" ").trim()}
      style={{ left, width }}
      onClick={onSort}
    >
      {sorted && (sorted.descending ? <ArrowDown /> : <ArrowUp />)}
      {printable(column.name)}
      <span
        className="resizer"
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onClick={(event) => event.stopPropagation()}
      />
    </div>
  );
}
