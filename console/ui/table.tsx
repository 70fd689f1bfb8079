import { memo, type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { useVirtualRows } from './measure.ts';
import { QueryView, type QueryViewProps } from './states.tsx';

const ROW_PIXELS = 40;
/** The next page is loaded this many rows before the end. */
const ROWS_AHEAD = 10;

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** In pixels. Columns with no width share the remaining space. */
  width?: number;
  /** Aligned to the right. */
  numeric?: boolean;
  /** Hidden on a phone. */
  desktopOnly?: boolean;
  /** A column of buttons, whose heading is only for screen readers. */
  controls?: boolean;
}

interface TableProps<Row> {
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  getKey(row: Row): string | number;
  /** The path that a row links to, from its first cell. */
  getPath?(row: Row): string | null;
  /** Called as the end comes into view, if there are more rows to load. */
  loadMore?(): void;
}

const classOf = ({ numeric, desktopOnly, controls }: Column<never>) =>
  [(numeric || controls) && 'numeric', controls && 'controls', desktopOnly && 'desktop-only'].filter(Boolean).join(' ');

interface TableRowProps {
  row: unknown;
  columns: Column<unknown>[];
  path?: string | null;
  index: number;
}

const TableRow = memo(({ row, columns, path, index }: TableRowProps) => (
  <tr aria-rowindex={index + 2} className={path ? 'linked' : undefined}>
    {columns.map((column, columnIndex) => (
      <td key={column.name} className={classOf(column)}>
        {path && columnIndex === 0 ? (
          <Link href={path} className="row-link flex-row plain" data-row>
            {column.cell(row)}
          </Link>
        ) : (
          column.cell(row)
        )}
      </td>
    ))}
  </tr>
));

/** A virtualised table: only the rows near the viewport are rendered. */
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

type QueryTableProps<Row> = Omit<TableProps<Row>, 'rows'> & Omit<QueryViewProps<Row[]>, 'children'>;

export function QueryTable<Row>({ query, empty, ...table }: QueryTableProps<Row>) {
  return (
    <QueryView query={query} empty={empty}>
      {(rows) => <Table rows={rows} {...table} />}
    </QueryView>
  );
}
