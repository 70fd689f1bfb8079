import { ArrowUpRight, Clapperboard, RefreshCw } from 'lucide-react';
import { Link } from 'wouter';
import { count } from '../../../domain/words.ts';
import { call } from '../../http/client.ts';
import { projectPath } from '../data/paths.ts';
import { useRead, WATCH_MS } from '../data/read.ts';
import type { Job, Run } from '../data/types.ts';
import { AssetPreview, DownloadLink, Preview } from '../library/preview.tsx';
import { PLATFORMS } from '../settings/accounts.tsx';
import { Action } from '../ui/button.tsx';
import { dateTime, elapsed } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';

const MOST_SHOWN = 12;

export function statusOfJob({ asset, endedAt, state, problem }: Job): string {
  if (asset) return 'done';
  if (state === 'unknown') return 'asking';
  if (!endedAt) return 'running';
  return problem ? 'failed' : 'cancelled';
}

function JobCard({ run, job, onStart }: { run: Run; job: Job; onStart(run: Run): void }) {
  return (
    <li className="card job">
      <div className="spread">
        <span className="row nowrap">
          <Status of={statusOfJob(job)} bare />
          <strong className="cut">{job.prompt || job.model}</strong>
        </span>
        {job.asset?.origin?.draft && <span className="tag">Draft</span>}
      </div>
      {job.asset && <Preview asset={job.asset} />}
      {job.problem && !job.asset && <small>{job.problem}</small>}
      <div className="spread wrap">
        <small>
          {job.model} · {elapsed(job.startedAt, job.endedAt)} · {count(job.credits, 'credit')} {job.money}
        </small>
        {job.asset && (
          <span className="row">
            <DownloadLink {...job.asset} />
            <Action
              icon={RefreshCw}
              needs="editor"
              disabled={!run.endedAt}
              act={async () => onStart(await call('regenerateStep', { run: run.id, step: job.step }))}
            >
              Regenerate
            </Action>
          </span>
        )}
      </div>
    </li>
  );
}

/** What a run has bought, rendered, created and posted so far. */
export function Results({ run, onStart }: { run: Run; onStart(run: Run): void }) {
  const buys = Boolean(run.plan?.steps.some(({ purchase, status }) => purchase && status !== 'pending'));
  const version = [run.status, run.spent, run.outputs.length];
  const jobs = useRead(
    'listJobs',
    { run: run.id },
    { enabled: buys, version, keep: true, every: run.endedAt ? undefined : WATCH_MS },
  );
  const bought = new Set(jobs.data?.map(({ asset }) => asset?.id));
  const files = buys && !jobs.data ? [] : run.outputs.filter(({ asset }) => !bought.has(asset));
  return (
    <>
      {(jobs.data?.length ?? 0) + files.length > 0 && (
        <ul className="results" aria-label="Results">
          {jobs.data?.map((job) => (
            <JobCard key={job.id} run={run} job={job} onStart={onStart} />
          ))}
          {files.map((file, index) => (
            <li key={file.asset} className="card job">
              {index < MOST_SHOWN && <AssetPreview id={file.asset} />}
              <div className="spread">
                <strong className="cut">{file.name}</strong>
                <DownloadLink {...file} />
              </div>
            </li>
          ))}
        </ul>
      )}
      {run.projects.length > 0 && (
        <div className="row">
          {run.projects.slice(0, MOST_SHOWN).map((name) => (
            <Link key={name} href={projectPath(name)} className="chip">
              <Clapperboard /> <span className="cut">{name}</span>
            </Link>
          ))}
          {run.projects.length > MOST_SHOWN && (
            <small>and {count(run.projects.length - MOST_SHOWN, 'more project')}</small>
          )}
        </div>
      )}
      {run.posts.map(({ step, platform, account, state, at, link }) => (
        <Notice
          key={step}
          tone="info"
          action={
            link?.startsWith('https://') && (
              <a className="button" href={link} target="_blank" rel="noreferrer">
                Open <ArrowUpRight />
              </a>
            )
          }
        >
          {PLATFORMS[platform]}, as {account}: {state}
          {at && ` (set for ${dateTime(at)})`}
        </Notice>
      ))}
    </>
  );
}
