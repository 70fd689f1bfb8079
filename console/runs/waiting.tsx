import { Link } from 'wouter';
import { WAIT_LABELS } from '../data/labels.ts';
import type { Run } from '../data/types.ts';
import { AddCredits } from '../settings/credits.tsx';
import { ReleaseBrake } from '../spend/brake.tsx';
import { Notice } from '../ui/notice.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';

/** Why a run is waiting, with the button that resumes it. */
export function WaitingNotice({ waiting }: { waiting: NonNullable<Run['waiting']> }) {
  const { reason, since, action, cause, atMonthlyCap } = waiting;
  if (reason === 'turn') return <small>It is planned once the turns before it have ended.</small>;
  const topUp = atMonthlyCap ? <Link href="/settings/rules">Change the cap</Link> : <AddCredits />;
  const remedy = reason === 'credits' ? topUp : reason === 'brake' && <ReleaseBrake />;
  return (
    <Notice tone={remedy || reason === 'no_worker' ? 'warn' : 'info'} actions={remedy}>
      <strong>{WAIT_LABELS[reason]}</strong> · <RelativeTime at={since} />
      <p>{cause ?? action}</p>
    </Notice>
  );
}
