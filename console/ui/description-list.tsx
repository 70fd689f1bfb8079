import type { ReactNode } from 'react';

/** Named values; those that are missing are left out. `figures` shows them as large tiles. */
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
