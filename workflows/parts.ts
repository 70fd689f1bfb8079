import { executeChild, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import { isParts, type MaySpread, type Part, type PartInput, type Parts } from '../domain/parts.ts';
import { media, neverStarted, onFreeCore } from './activities.ts';
import { startWhenIdIsFree, withTaskGroup } from './children.ts';
import { searchAttributesForChild, withFinalStatus } from './search-attributes.ts';

/**
 * Calls a media activity. If it finds its work long, `doParts` has the workers do that in parts, and it is called again
 * to put them together. Short work is one activity.
 */
export async function spreading<Result>(
  activity: (input: MaySpread) => Promise<Result | Parts>,
  doParts: (parts: Parts) => Promise<void>,
): Promise<Result> {
  for (let spread = {}; ; ) {
    const result = await activity({ spread });
    if (!isParts(result)) return result;
    await doParts(result);
    spread = { key: result.key, encoder: result.encoder };
  }
}

/** With every core taken by other work, a part claims its workspace's share of the media slots. */
const runPart = (activity: Part['activity'], input: PartInput): Promise<number> =>
  onFreeCore()
    [activity](input)
    .catch((error) => (neverStarted(error) ? media()[activity](input) : Promise.reject(error)));

/**
 * Runs as many parts at a time as the workers have room for. Each resolves to the room that there is by then, so a
 * worker that joins is given work.
 */
export async function runParts(work: Parts, onProgress?: (fraction: number) => void): Promise<void> {
  const { parts, workspace, run, encoder } = work;
  let [room, started, done] = [work.atOnce, 0, 0];
  await withTaskGroup(async (spawn) => {
    function startMore(): void {
      for (const { activity, ...part } of parts.slice(started, done + room)) {
        started++;
        spawn(async () => {
          room = await runPart(activity, { ...part, workspace, run, encoder });
          done++;
          setCurrentDetails(`${done} of ${parts.length} parts are done.`);
          onProgress?.(done / parts.length);
          startMore();
        });
      }
    }
    startMore();
  });
}

/** The parts of a run's render or analysis, which would crowd the run's own history. */
export const workInParts = (parts: Parts): Promise<void> => withFinalStatus(runParts(parts));

/** Does parts in a child workflow. `label` tells it from its parent's other children. */
export const inChild =
  (label: string) =>
  (parts: Parts): Promise<void> =>
    startWhenIdIsFree(() =>
      executeChild(workInParts, {
        workflowId: `${workflowInfo().workflowId}-${label}-parts`,
        args: [parts],
        parentClosePolicy: 'REQUEST_CANCEL',
        staticSummary: `${parts.encoder ? 'Render' : 'Analyse'} in ${parts.parts.length} parts`,
        typedSearchAttributes: searchAttributesForChild(),
      }),
    );
