import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { withSearchAttributes } from '../../adapters/temporal/runs.ts';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { renderIdOf } from '../../domain/projects/renders.ts';
import type { Preview, PreviewRequest } from '../../domain/render/preview.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { openSharedCache } from '../../store/media/shared-cache.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { asRefusal } from '../workflows.ts';
import { aboutProject, findProject, revisionNumber } from './projects.ts';

/** Its id is that of one of the project's renders, so it is erased with them. One that is under way is joined. */
async function start(caller: Caller, type: string, input: { project: string }, identity: unknown) {
  const { workspace, actor, taskQueue } = caller;
  const temporal = await caller.temporal();
  const about = { workspace, what: { project: input.project }, type, identity };
  return withSearchAttributes({ workspace, member: actor }, (attributes) =>
    temporal.workflow.start(type, {
      ...attributes,
      taskQueue,
      workflowId: renderIdOf(about),
      workflowIdConflictPolicy: 'USE_EXISTING',
      // Nobody is still watching by then.
      workflowExecutionTimeout: '1h',
      args: [input],
    }),
  );
}

async function readPieces(caller: Caller, { pieces }: Preview) {
  const shared = openSharedCache(caller, { workspace: caller.workspace });
  const entries = await shared.find(pieces.map(({ name }) => name));
  return caller.storage.withScratch((folder) =>
    Promise.all(
      pieces.map(async ({ name, start, end, offset }, index) => {
        const [entry, path] = [entries.get(name), join(folder, String(index))];
        if (!entry || !(await shared.fetch(entry, path)))
          throw new Refusal('conflict', 'The preview was removed from the cache before it was read. Ask again.');
        const mp4 = await readFile(path, 'base64');
        return { start: toSeconds(start), end: toSeconds(end), offset: toSeconds(offset), mp4 };
      }),
    ),
  );
}

export const previewProject = defineOperation({
  summary: "A few seconds of a project's picture or sound, as fragmented MP4 for a player. Only they are rendered.",
  role: 'viewer',
  input: aboutProject.extend({
    revision: revisionNumber.optional(),
    track: z.enum(['picture', 'sound']),
    from: z.number().min(0).max(LIMITS.timelineSeconds).default(0),
    seconds: z.number().min(0.001).max(10).default(2),
  }),
  output: z.object({
    /** `mp4` is in base64. Its own time 0 lies at `offset`, and it is to be played from `start` to `end`. */
    pieces: z.array(z.object({ start: z.number(), end: z.number(), offset: z.number(), mp4: z.string() })),
    /** False for sound whose levels are still being measured. */
    final: z.boolean(),
  }),
  async handle({ track, from, seconds, ...input }, caller) {
    const { id: project, revision } = await findProject(caller, input);
    const about = { workspace: caller.workspace, project, revision };
    const request: PreviewRequest = { ...about, track, wanted: { start: toTicks(from), end: toTicks(from + seconds) } };
    const handle = await start(caller, 'previewMedia', request, request);
    const preview: Preview = await handle.result().catch(asRefusal('The preview failed: '));
    // One at a time for a project, however quickly it is edited.
    if (!preview.final) await start(caller, 'levelPreview', about, null);
    return { pieces: await readPieces(caller, preview), final: preview.final };
  },
});
