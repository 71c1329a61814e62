import { useVirtualizer } from "@tanstack/react-virtual";
import {
  memo,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
} from "react";
import { timelineOf } from "../../lib/indicators.ts";
import { go } from "../../lib/route.ts";
import { formatCount } from "../../lib/text.ts";
import { Note } from "../States.tsx";
import { firstIndicator, Value } from "../Value.tsx";
import { fittingWidth, sortedIndexes, type GridColumn, type Order } from "./columns.ts";
import { moved, type Cursor } from "./cursor.ts";
import { HeaderCell } from "./Header.tsx";

const rowHeight = 26;
const narrowest = 48;

interface Props<Row> {
  label: string;
  columns: readonly GridColumn<Row>[];
  rows: readonly Row[];
  /** An index into `rows`. While there is one, it follows the cursor. */
  opened?: number | undefined;
  onOpen?: (index: number) => void;
  /** There are more rows than these, which sorting does not reach. */
  partial?: boolean;
}

interface Place {
  index: number;
  start: number;
  size: number;
}

interface RowProps<Row> {
  row: Row;
  position: number;
  columns: readonly GridColumn<Row>[];
  places: readonly Place[];
  selected: boolean;
  /** The column that has the cursor, if this row does, and that cell's id. */
  cursor: number | undefined;
  cursorId: string;
}

function Line<Row>({ row, position, columns, places, selected, cursor, cursorId }: RowProps<Row>) {
  return (
    <div
      role="row"
      aria-rowindex={position + 2}
      aria-selected={selected}
      style={{ top: position * rowHeight }}
    >
      {places.map(({ index, start, size }) => {
        const column = columns[index];
        if (!column) return null;
        const text = column.text(row);
        return (
          <div
            key={index}
            id={index === cursor ? cursorId : undefined}
            role="gridcell"
            aria-colindex={index + 1}
            className={column.numeric ? "number" : column.prose ? "prose" : undefined}
            style={{ left: start, width: size }}
          >
            {column.render?.(row) ??
              (text === null ? (
                <span className="null">NULL</span>
              ) : (
                <Value field={column.name} text={text} most={Math.ceil(size / 4)} tabIndex={-1} />
              ))}
          </div>
        );
      })}
    </div>
  );
}

const KeptLine = memo(Line) as typeof Line;

/** Draws only the cells in view, so its speed does not depend on the result's size. */
export function Grid<Row>({ label, columns, rows, opened, onOpen, partial = false }: Props<Row>) {
  const viewport = useRef<HTMLDivElement>(null);
  const id = useId();
  const [order, setOrder] = useState<Order>();
  const [resized, setResized] = useState(new Map<string, number>());
  const [wanted, setCursor] = useState<Cursor>({ row: opened ?? 0, column: 0 });
  const last = { row: rows.length - 1, column: columns.length - 1 };
  const cursor = { row: Math.min(wanted.row, last.row), column: Math.min(wanted.column, last.column) };
  const cursorId = `${id}${cursor.row}-${cursor.column}`;

  const fitting = useMemo(() => columns.map((column) => fittingWidth(column, rows)), [columns, rows]);
  const widths = useMemo(
    () => columns.map(({ name }, index) => resized.get(name) ?? fitting[index] ?? narrowest),
    [columns, fitting, resized],
  );
  const sorted = useMemo(() => {
    const column = columns.find(({ name }) => name === order?.column);
    return column && order && sortedIndexes(rows, column, order.descending);
  }, [columns, rows, order]);
  const indexAt = (position: number) => sorted?.[position] ?? position;

  const getScrollElement = () => viewport.current;
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement,
    estimateSize: () => rowHeight,
    overscan: 8,
    // The header comes first, and stays.
    scrollMargin: rowHeight,
    scrollPaddingStart: rowHeight,
    initialOffset: Math.max((opened ?? 0) - 5, 0) * rowHeight,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement,
    estimateSize: (index) => widths[index] ?? narrowest,
    overscan: 2,
  });
  useEffect(() => across.measure(), [across, widths]);
  const [lines, places] = [down.getVirtualItems(), across.getVirtualItems()];

  const sortBy = (index: number) => {
    const column = columns[index]?.name ?? "";
    const again = order?.column === column;
    setOrder(again && order.descending ? undefined : { column, descending: again });
  };
  const resize = (column: number, width: number) =>
    setResized(new Map(resized).set(columns[column]?.name ?? "", Math.max(width, narrowest)));

  const act = (event: KeyboardEvent): boolean => {
    const [column, row] = [columns[cursor.column], rows[indexAt(cursor.row)]];
    const step = { ArrowLeft: -40, ArrowRight: 40 }[event.key];
    const next = moved(cursor, event, last, Math.floor(event.currentTarget.clientHeight / rowHeight) - 2);
    const text = row === undefined ? null : column?.text(row);
    const indicator = event.key === "t" && column && text && firstIndicator(column.name, text);
    if (event.shiftKey && step) {
      resize(cursor.column, (widths[cursor.column] ?? 0) + step);
    } else if (next) {
      setCursor(next);
      across.scrollToIndex(next.column);
      if (next.row >= 0) down.scrollToIndex(next.row);
      if (next.row >= 0 && opened !== undefined) onOpen?.(indexAt(next.row));
    } else if (event.key === "Enter") {
      if (cursor.row < 0) sortBy(cursor.column);
      else onOpen?.(indexAt(cursor.row));
    } else if (event.ctrlKey || event.metaKey) {
      if (event.key !== "c" || !text || !isSecureContext || getSelection()?.toString()) return false;
      void navigator.clipboard.writeText(text);
    } else if (indicator) {
      go(timelineOf(indicator));
    } else {
      return false;
    }
    return true;
  };

  const click = ({ target }: MouseEvent) => {
    if (!(target instanceof Element) || target.closest("a")) return;
    const place = (name: string) => Number(target.closest(`[${name}]`)?.getAttribute(name) ?? NaN);
    const row = place("aria-rowindex") - 2;
    if (Number.isNaN(row)) return;
    setCursor({ row, column: place("aria-colindex") - 1 || 0 });
    if (!getSelection()?.toString()) onOpen?.(indexAt(row));
  };

  const cursorShown =
    places.some(({ index }) => index === cursor.column) &&
    (cursor.row < 0 || lines.some(({ index }) => index === cursor.row));
  const width = across.getTotalSize();
  const grid = (
    <div
      ref={viewport}
      className="grid"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-colcount={columns.length}
      aria-activedescendant={cursorShown ? cursorId : undefined}
      onKeyDown={(event) => {
        if (act(event)) event.preventDefault();
      }}
    >
      <div role="rowgroup" className="grid-head" style={{ width }}>
        <div role="row" aria-rowindex={1}>
          {places.map(({ index, start, size }) => {
            const column = columns[index];
            return (
              column && (
                <HeaderCell
                  key={index}
                  id={cursor.row < 0 && cursor.column === index ? cursorId : undefined}
                  column={column}
                  index={index}
                  left={start}
                  width={size}
                  order={order}
                  onSort={() => sortBy(index)}
                  onResize={(next) => resize(index, next)}
                />
              )
            );
          })}
        </div>
      </div>
      <div
        role="rowgroup"
        className="grid-body"
        style={{ width, height: rows.length * rowHeight }}
        onClick={click}
      >
        {lines.map(({ index: position }) => {
          const row = rows[indexAt(position)];
          const hasCursor = position === cursor.row;
          return (
            row !== undefined && (
              <KeptLine
                key={position}
                row={row}
                position={position}
                columns={columns}
                places={places}
                selected={indexAt(position) === opened}
                cursor={hasCursor ? cursor.column : undefined}
                cursorId={hasCursor ? cursorId : ""}
              />
            )
          );
        })}
      </div>
    </div>
  );
  return (
    <div className="column">
      {partial && sorted && (
        <Note warning>
          Only the {formatCount(rows.length)} listed rows are sorted. For the least or greatest of all, use
          ORDER BY in SQL.
        </Note>
      )}
      {grid}
    </div>
  );
}
