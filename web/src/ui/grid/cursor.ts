import type { KeyboardEvent } from "react";

/** The cell that keys act on. Row -1 is the header. */
export interface Cursor {
  row: number;
  column: number;
}

/** Where the key takes it, within `last`. */
export function moved(
  { row, column }: Cursor,
  event: KeyboardEvent,
  last: Cursor,
  page: number,
): Cursor | undefined {
  const far = event.ctrlKey || event.metaKey;
  const moves: Record<string, [number, number] | undefined> = {
    ArrowUp: [far ? 0 : row - 1, column],
    ArrowDown: [far ? last.row : row + 1, column],
    ArrowLeft: [row, far ? 0 : column - 1],
    ArrowRight: [row, far ? last.column : column + 1],
    PageUp: [Math.max(row - page, 0), column],
    PageDown: [row + page, column],
    Home: [far ? 0 : row, 0],
    End: [far ? last.row : row, last.column],
  };
  const move = event.altKey ? undefined : moves[event.key];
  if (!move) return undefined;
  return {
    row: Math.max(-1, Math.min(move[0], last.row)),
    column: Math.max(0, Math.min(move[1], last.column)),
  };
}
