import { memo, type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { useRowsInView } from './measure.ts';

const ROW_PIXELS = 40;
/** More is asked for this early, so that it is there before the scroll is. */
const ROWS_AHEAD = 10;

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** Columns without one share what is left. */
  width?: number;
  /** Aligned to the right. */
  figure?: boolean;
  /** Left out on a phone. */
  minor?: boolean;
  /** It holds buttons, so its name is not shown. */
  controls?: boolean;
}

interface TableProps<Row> {
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
  /** Where a row leads. Its first cell is the link. */
  pathOf?(row: Row): string | null;
  /** Called as the end comes into view, if there are more rows to load. */
  more?(): void;
}

const classOf = ({ figure, minor, controls }: Column<never>) =>
  [(figure || controls) && 'figure', controls && 'controls', minor && 'minor'].filter(Boolean).join(' ');

const Line = memo(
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
      {columns.map((column, place) => (
        <td key={column.name} className={classOf(column)}>
          {path && place === 0 ? (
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
export function Table<Row>({ name, rows, columns, keyOf, pathOf, more }: TableProps<Row>) {
  const { ref, from, to, above, below } = useRowsInView<HTMLDivElement>(rows.length, ROW_PIXELS, 15);
  useEffect(() => {
    if (to + ROWS_AHEAD >= rows.length) more?.();
  }, [to, rows.length, more]);

  return (
    <div className="table" style={{ paddingTop: above, paddingBottom: below }} ref={ref}>
      <table aria-label={name} aria-rowcount={more ? -1 : rows.length + 1}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} className={classOf(column)} style={{ width: column.width }}>
                <span className={column.controls ? 'unseen' : undefined}>{column.name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(from, to).map((row, offset) => (
            <Line key={keyOf(row)} row={row} columns={columns} path={pathOf?.(row)} index={from + offset} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
