import { Link } from 'wouter';
import { WAITS } from '../data/names.ts';
import type { Run } from '../data/types.ts';
import { ReleaseBrake } from '../ops/brake.tsx';
import { AddCredits } from '../settings/credits.tsx';
import { Notice } from '../ui/notice.tsx';
import { When } from '../ui/time.tsx';

/** Why a run is not moving, and the button that would move it. */
export function Waiting({ waiting }: { waiting: NonNullable<Run['waiting']> }) {
  const { reason, since, action, cause, atMonthlyCap } = waiting;
  if (reason === 'turn') return <small>It is planned once the turns before it have ended.</small>;
  const topUp = atMonthlyCap ? <Link href="/settings/rules">Change the cap</Link> : <AddCredits />;
  const remedy = reason === 'credits' ? topUp : reason === 'brake' && <ReleaseBrake />;
  return (
    <Notice tone={remedy || reason === 'no_worker' ? 'warn' : 'info'} action={remedy}>
      <strong>{WAITS[reason]}</strong> · <When at={since} />
      <p>{cause ?? action}</p>
    </Notice>
  );
}
