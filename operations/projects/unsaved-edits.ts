import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { runReworkedBy } from '../../store/conversations/feedback.ts';
import { type Project, ProjectMoved, revisionsOfEdits, saveRevision } from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { type HandEdit, handEdits } from '../schemas.ts';
import { aboutProject, findProject, revisionNumber } from './projects.ts';
import { timelineView, toTimelineView } from './timelines.ts';

/** Leaves out the edits that the revision already holds. */
export async function replayOn(caller: Caller, project: Project, edits: HandEdit[]) {
  const saved = await revisionsOfEdits(caller.db, project, edits);
  const { replayEdits } = await import('./replay-edits.ts');
  const unsaved = edits.filter(({ id }) => !saved.has(id));
  return replayEdits(caller, project, unsaved);
}

export const previewEdits = defineOperation({
  summary: 'A revision with unsaved edits on top. An edit that no longer does what its `digest` says is a conflict.',
  role: 'viewer',
  input: aboutProject.extend({ revision: revisionNumber, edits: handEdits }),
  /** An edit that is in neither list was saved already. */
  output: z.object({
    timeline: timelineView,
    applied: z.array(z.object({ id: z.string(), change: z.string(), digest: z.string() })),
    conflicts: z.array(z.string()),
  }),
  async handle({ edits, ...input }, caller) {
    const { after, applied, conflicts } = await replayOn(caller, await findProject(caller, input), edits);
    return { timeline: toTimelineView(after), applied, conflicts };
  },
});

/** Resolves to the revision that holds the last of the edits. */
async function saveOnce(caller: Caller, project: string, base: number, edits: HandEdit[]) {
  const head = await findProject(caller, { project });
  const saved = await revisionsOfEdits(caller.db, head, edits);
  if (saved.size === edits.length) return { id: head.id, revision: Math.max(...saved.values()) };
  if (head.revision !== base) throw new ProjectMoved(head, base);

  const { commands, applied, conflicts } = await replayOn(caller, head, edits);
  if (conflicts.length > 0)
    throw new Refusal('conflict', 'Nothing was saved, since an edit would no longer do what it did when it was made.');
  const summary = applied.map(({ change }) => change).join('; ');
  return saveRevision(caller.db, head, { commands, summary, author: caller.actor, edits: applied.map(({ id }) => id) });
}

export const saveEdits = defineOperation({
  summary: 'Save previewed edits as one revision, on top of `base`. An edit that is sent again is not applied again.',
  role: 'editor',
  input: aboutProject.extend({ base: revisionNumber, edits: handEdits }),
  /** `reworked` names the run whose edit these changed, so that the person can be asked what was off. */
  output: z.object({ revision: z.int(), reworked: z.string().nullable() }),
  async handle({ project, base, edits }, caller) {
    const save = () => saveOnce(caller, project, base, edits);
    // The save that came first may have been of these very edits.
    const { id, revision } = await save().catch((error) =>
      error instanceof ProjectMoved ? save() : Promise.reject(error),
    );
    return { revision, reworked: await runReworkedBy(caller.db, id, revision) };
  },
});
