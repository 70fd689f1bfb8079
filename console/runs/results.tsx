import { ArrowUpRight, Clapperboard } from 'lucide-react';
import { Link } from 'wouter';
import { count, failoverInWords } from '../../domain/words.ts';
import { PLATFORM_LABELS } from '../data/labels.ts';
import { projectPath } from '../data/paths.ts';
import { liveWhileOpen, useApi } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { FilmVideos, useFilmVideos } from '../films/videos.tsx';
import { AssetPreview, DownloadLink } from '../library/preview.tsx';
import { dateTime } from '../ui/format.ts';
import { Notice, NoticeList } from '../ui/notice.tsx';
import { JobCard } from './job-card.tsx';

const MAX_SHOWN = 12;
const POST_STATES: Record<string, string> = { ready: 'not posted yet', unknown: 'it may have been posted' };

/** What a run has bought, rendered, created and posted so far. */
export function Results({ run, onStart }: { run: Run; onStart(run: Run): void }) {
  const buys = Boolean(
    run.plan?.steps.some(({ purchase, status }) => purchase && status !== 'pending' && status !== 'not_run'),
  );
  const version = [run.status, run.spent, run.outputs.length];
  const jobs = useApi('listJobs', { run: run.id }, { ...liveWhileOpen(run), enabled: buys, version });
  const film = useFilmVideos(run);
  const shown = new Set([...film.files, ...(jobs.data ?? []).map(({ asset }) => asset?.id)]);
  const files = buys && !jobs.data ? [] : run.outputs.filter(({ asset }) => !shown.has(asset));
  return (
    <>
      <FilmVideos videos={film.videos} outputs={run.outputs} />
      {(jobs.data?.length ?? 0) + files.length > 0 && (
        <ul className="results" aria-label="Results">
          {jobs.data?.map((job) => (
            <JobCard key={job.id} run={run} job={job} onStart={onStart} />
          ))}
          {files.map((file, index) => (
            <li key={file.asset} className="card job stack">
              {index < MAX_SHOWN && <AssetPreview id={file.asset} />}
              <div className="space-between">
                <strong className="truncate">{file.name}</strong>
                <DownloadLink {...file} />
              </div>
            </li>
          ))}
        </ul>
      )}
      <NoticeList tone="info" lines={run.failovers.map((each) => `Step ${each.step}: ${failoverInWords(each)}`)} />
      {run.projects.length > 0 && (
        <div className="row">
          {run.projects.slice(0, MAX_SHOWN).map((name) => (
            <Link key={name} href={projectPath(name)} className="chip">
              <Clapperboard /> <span className="truncate">Open {name}</span>
            </Link>
          ))}
          {run.projects.length > MAX_SHOWN && (
            <small>and {count(run.projects.length - MAX_SHOWN, 'more project')}</small>
          )}
        </div>
      )}
      {run.posts.map(({ step, platform, account, state, at, link }) => (
        <Notice
          key={step}
          tone="info"
          actions={
            link?.startsWith('https://') && (
              <a className="button" href={link} target="_blank" rel="noreferrer">
                Open <ArrowUpRight />
              </a>
            )
          }
        >
          {PLATFORM_LABELS[platform]}, as {account}: {POST_STATES[state] ?? state}
          {at && ` (set for ${dateTime(at)})`}
        </Notice>
      ))}
    </>
  );
}
