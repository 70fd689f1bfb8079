import type { ReactNode } from 'react';

/** Labelled values, without the empty ones. `stats` shows them as large tiles. */
export const DescriptionList = ({ items, stats }: { items: Record<string, ReactNode>; stats?: boolean }) => (
  <dl className={stats ? 'card stats' : 'description-list flex-column'}>
    {Object.entries(items).map(([name, value]) =>
      value || value === 0 ? (
        <div key={name}>
          <dt className={stats ? 'small' : 'muted'}>{name}</dt>
          <dd>{value}</dd>
        </div>
      ) : null,
    )}
  </dl>
);
