import { type CSSProperties, type ReactNode, useEffect } from 'react';
import { useVirtualRows, useWidth } from './measure.ts';

const GAP = 12;

interface GridProps<Cell> {
  name: string;
  cells: Cell[];
  /** The height of a card below its picture. */
  caption: number;
  /** The width of a card's picture over its height. By default, 16:9. */
  aspect?: number;
  getKey(cell: Cell): string | number;
  loadMore?(): void;
  children(cell: Cell): ReactNode;
}

function Rows<Cell>(props: GridProps<Cell> & { columns: number; height: number }) {
  const { name, cells, getKey, loadMore, children, columns, height } = props;
  const rows = Math.ceil(cells.length / columns);
  const { ref, from, to, above, below } = useVirtualRows<HTMLUListElement>(rows, height + GAP, 1);
  useEffect(() => {
    if (to >= rows) loadMore?.();
  }, [to, rows, loadMore]);
  const layout = { gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`, gridAutoRows: height, gap: GAP };
  return (
    <ul ref={ref} className="grid" aria-label={name} style={{ ...layout, paddingTop: above, paddingBottom: below }}>
      {cells.slice(from * columns, to * columns).map((cell) => (
        <li key={getKey(cell)}>{children(cell)}</li>
      ))}
    </ul>
  );
}

/** A virtualised grid of cards, each with a picture. */
export function Grid<Cell>(props: GridProps<Cell>) {
  const [ref, width] = useWidth<HTMLDivElement>();
  const columns = Math.max(2, Math.floor(width / 220));
  const { aspect = 16 / 9, caption } = props;
  const height = Math.round(((width + GAP) / columns - GAP) / aspect) + caption;
  return (
    <div ref={ref} style={{ '--picture': aspect } as CSSProperties}>
      {width > 0 && <Rows key={height} {...props} columns={columns} height={height} />}
    </div>
  );
}
