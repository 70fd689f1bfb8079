import { withOnePrepared } from '../../adapters/import/prepare.ts';
import { findInProject, libraryFinding, type ProjectLookup } from '../../domain/planning/lookups/findings.ts';
import { type Finding, failedFinding, type Lookup } from '../../domain/planning/lookups/table.ts';
import { safeExcerpt } from '../../domain/planning/prompt-injection.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import { toTicks } from '../../domain/time.ts';
import { sourceAt } from '../../domain/timeline/ranges.ts';
import { endOf, isPicture, itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { termsOf } from '../../domain/transcripts/search.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import { movable, type Rehearser } from '../../store/planning/threads.ts';
import { getAsset, searchAssets } from '../../store/projects/assets.ts';
import { getRun, type Run } from '../../store/runs/runs.ts';
import { frameOf } from '../films/frames.ts';
import { faultOf, isOutage } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { offLoopIfLong } from './off-loop.ts';
import { loadPlanningState } from './steering.ts';

const MOST_ASSETS = 20;

/** It returns what must be analysed, since an error would lose its class on the way out of a thread. */
async function readProject(
  services: Rehearser,
  { run: id, lookup, tokens }: { run: string; lookup: ProjectLookup; tokens: number },
): Promise<Finding | AnalysisRequest[]> {
  const run = await getRun(services.db, id);
  const state = await loadPlanningState(services, run);
  return withLoading(services, run, state, () => findInProject(lookup, state, tokens)).catch((error) => {
    if (error instanceof NotAnalysed) return error.requests;
    throw error;
  });
}

export const projectReading = movable('planning', 'lookup', readProject);

/** What the lookups of one round of planning read from. */
interface Scope {
  run: Run;
  timeline: Timeline;
  signal: AbortSignal;
}

/** The frame of the uppermost footage at each time. */
async function framesAt(services: Services, { run, timeline, signal }: Scope, times: number[]): Promise<Finding> {
  const [lines, frames, blank]: [string[], string[], string[]] = [[], [], []];
  for (const seconds of times) {
    const time = toTicks(seconds);
    const item = itemsOf(timeline)
      .filter(isPicture)
      .findLast((each) => each.start <= time && time < endOf(each));
    const at = item?.kind === 'video' ? sourceAt(item, time) : item?.sourceStart;
    const asset = item && (await getAsset(services.db, run.workspace, item.asset));
    const jpeg =
      asset && (await withOnePrepared(services, asset, { signal }, (played) => frameOf(services, played, at, signal)));
    if (item && jpeg?.length) {
      lines.push(`The frame at ${seconds} s, from ${safeExcerpt(item.name)} (${item.id})`);
      frames.push(Buffer.from(jpeg).toString('base64'));
    } else blank.push(`There is no frame of footage at ${seconds} s.`);
  }
  return { lines: [...lines, ...blank], frames };
}

/** Throws `NotAnalysed` if media must be analysed first. */
export async function lookUp(services: Services, scope: Scope, lookup: Lookup, tokens: number): Promise<Finding> {
  const { run, signal } = scope;
  if (lookup.name === 'search_library') {
    const assets = await searchAssets(services.db, run.workspace, termsOf(lookup.input.query), MOST_ASSETS);
    return libraryFinding(assets, tokens);
  }
  if (lookup.name === 'look_at_frames') {
    return framesAt(services, scope, lookup.input.seconds).catch((error) => {
      if (signal.aborted || isOutage(error)) throw error;
      return failedFinding(faultOf(error).reason);
    });
  }
  const found = await offLoopIfLong(services, projectReading, { run: run.id, lookup, tokens });
  if (Array.isArray(found)) throw new NotAnalysed(found);
  return found;
}
