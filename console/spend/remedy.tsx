import { Link } from 'wouter';
import type { Obstacle } from '../../domain/purchases/funds.ts';
import { useHasRole } from '../data/session.ts';
import { AddCredits } from '../settings/credits.tsx';
import { ReleaseBrake } from './brake.tsx';

export const ChangeCap = () => (
  <Link className="button" href="/settings/rules">
    Change the cap
  </Link>
);

/** What lets spending go on. */
export function Remedy({ code }: Pick<Obstacle, 'code'>) {
  const canGrant = useHasRole('operator');
  if (code === 'brake') return <ReleaseBrake />;
  if (code === 'monthly_cap') return <ChangeCap />;
  return canGrant ? <AddCredits /> : <small>An operator can add credits.</small>;
}
