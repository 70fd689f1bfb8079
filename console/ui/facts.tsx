import type { ReactNode } from 'react';

/** Named values; those that are missing are left out. `figures` shows them as large tiles. */
export function Facts({ of, figures }: { of: Record<string, ReactNode>; figures?: boolean }) {
  return (
    <dl className={figures ? 'figures' : 'facts'}>
      {Object.entries(of).map(([name, value]) =>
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
