import { Link } from 'wouter';
import type { Run } from '../data/types.ts';
import { ReleaseBrake } from '../ops/brake.tsx';
import { AddCredits } from '../settings/credits.tsx';
import { withoutCommand } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { When } from '../ui/time.tsx';

export const WAITS = {
  person: 'Waiting for a person',
  credits: 'Waiting for credits',
  brake: 'Held by the brake',
  provider_queue: 'In the provider’s queue',
  no_worker: 'Waiting for a worker',
  turn: 'Queued',
  time: 'Waiting for its time',
};

/** Why a run is not moving, and the button that would move it. */
export function Waiting({ waiting: { reason, since, action } }: { waiting: NonNullable<Run['waiting']> }) {
  const topUp = action.includes('monthly cap') ? <Link href="/settings/rules">Change the cap</Link> : <AddCredits />;
  const remedy = reason === 'credits' ? topUp : reason === 'brake' && <ReleaseBrake />;
  return (
    <Notice tone={remedy || reason === 'no_worker' ? 'warn' : 'info'} action={remedy}>
      <strong>{WAITS[reason]}</strong> · <When at={since} />
      <p>{reason === 'no_worker' ? action : withoutCommand(action)}</p>
    </Notice>
  );
}
