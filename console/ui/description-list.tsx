import type { ReactNode } from 'react';

/** Labelled values, without the empty ones. `stats` shows them as large tiles. */
export function DescriptionList({ items, stats }: { items: Record<string, ReactNode>; stats?: boolean }) {
  return (
    <dl className={stats ? 'stats' : 'description-list'}>
      {Object.entries(items).map(([name, value]) =>
        value || value === 0 ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}
