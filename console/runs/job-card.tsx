import { RefreshCw } from 'lucide-react';
import { count } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import type { Job, Run } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { DownloadLink, Preview } from '../library/preview.tsx';
import { ActionButton } from '../ui/button.tsx';
import { elapsed } from '../ui/format.ts';
import { Status } from '../ui/status.tsx';

export function statusOfJob({ asset, endedAt, state, problem }: Job): string {
  if (asset) return 'done';
  if (state === 'unknown') return 'asking';
  if (!endedAt) return 'running';
  return problem ? 'failed' : 'cancelled';
}

export function JobCard({ run, job, onStart }: { run: Run; job: Job; onStart(run: Run): void }) {
  const regenerate = async () => onStart(await write('regenerateStep', { run: run.id, step: job.step }));
  return (
    <li className="card job stack">
      <div className="space-between">
        <span className="row nowrap">
          <Status status={statusOfJob(job)} iconOnly />
          <strong className="truncate">{job.prompt || job.model}</strong>
        </span>
        {job.asset?.origin?.draft && <span className="tag">Draft</span>}
      </div>
      {job.asset && <Preview asset={job.asset} />}
      {job.problem && !job.asset && <small>{inConsoleWords(job.problem)}</small>}
      <div className="space-between wrap">
        <small>
          {job.model} · {job.endedAt && 'took '}
          {elapsed(job.startedAt, job.endedAt)} · {count(job.credits, 'credit')} {job.money}
        </small>
        {job.asset && (
          <span className="row">
            <DownloadLink {...job.asset} />
            <ActionButton icon={RefreshCw} needs="editor" disabled={!run.endedAt} action={regenerate}>
              Regenerate
            </ActionButton>
          </span>
        )}
      </div>
    </li>
  );
}
