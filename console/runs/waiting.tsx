import { WAIT_LABELS } from '../data/labels.ts';
import type { Run } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { Remedy } from '../spend/remedy.tsx';
import { Notice } from '../ui/notice.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';

/** Why a run is waiting, with the button that resumes it. */
export function WaitingNotice({ waiting }: { waiting: NonNullable<Run['waiting']> }) {
  const { reason, since, action, cause, atMonthlyCap } = waiting;
  if (reason === 'person') return null;
  if (reason === 'turn' && !cause) return <small>It is planned once the turns before it have ended.</small>;
  const remedy = (reason === 'credits' || reason === 'brake') && (
    <Remedy code={atMonthlyCap ? 'monthly_cap' : reason} />
  );
  return (
    <Notice tone={remedy || reason === 'no_worker' ? 'warn' : 'info'} actions={remedy}>
      <strong>{WAIT_LABELS[reason]}</strong> · <RelativeTime at={since} />
      <p>{cause ?? inConsoleWords(action)}</p>
    </Notice>
  );
}
