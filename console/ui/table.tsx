import { memo, type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { useVirtualRows } from './measure.ts';

const ROW_PIXELS = 40;
/** More is asked for this early, so that it is there before the scroll is. */
const ROWS_AHEAD = 10;

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** Columns without one share what is left. */
  width?: number;
  /** Aligned to the right. */
  numeric?: boolean;
  /** Left out on a phone. */
  desktopOnly?: boolean;
  /** It holds buttons, so its name is not shown. */
  controls?: boolean;
}

interface TableProps<Row> {
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  getKey(row: Row): string | number;
  /** Where a row leads. Its first cell is the link. */
  getPath?(row: Row): string | null;
  /** Called as the end comes into view, if there are more rows to load. */
  loadMore?(): void;
}

const classOf = ({ numeric, desktopOnly, controls }: Column<never>) =>
  [(numeric || controls) && 'numeric', controls && 'controls', desktopOnly && 'desktop-only'].filter(Boolean).join(' ');

const TableRow = memo(
  ({
    row,
    columns,
    path,
    index,
  }: {
    row: unknown;
    columns: Column<unknown>[];
    path?: string | null;
    index: number;
  }) => (
    <tr aria-rowindex={index + 2} className={path ? 'linked' : undefined}>
      {columns.map((column, columnIndex) => (
        <td key={column.name} className={classOf(column)}>
          {path && columnIndex === 0 ? (
            <Link href={path} className="row-link" data-row>
              {column.cell(row)}
            </Link>
          ) : (
            column.cell(row)
          )}
        </td>
      ))}
    </tr>
  ),
);

/** Only the rows near the window are in the page. */
export function Table<Row>({ name, rows, columns, getKey, getPath, loadMore }: TableProps<Row>) {
  const { ref, from, to, above, below } = useVirtualRows<HTMLDivElement>(rows.length, ROW_PIXELS, 15);
  useEffect(() => {
    if (to + ROWS_AHEAD >= rows.length) loadMore?.();
  }, [to, rows.length, loadMore]);

  return (
    <div className="table" style={{ paddingTop: above, paddingBottom: below }} ref={ref}>
      <table aria-label={name} aria-rowcount={loadMore ? -1 : rows.length + 1}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} className={classOf(column)} style={{ width: column.width }}>
                <span className={column.controls ? 'sr-only' : undefined}>{column.name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(from, to).map((row, offset) => (
            <TableRow key={getKey(row)} row={row} columns={columns} path={getPath?.(row)} index={from + offset} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
