import { randomUUID } from 'node:crypto';
import { derivedId } from '../../domain/hash.ts';
import type { Timeline } from '../../domain/timeline/timeline.ts';
import { createProject } from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { handEdits, projectName, projectView } from '../schemas.ts';
import { aboutProject, findProject, restoring, revisionNumber, toProjectView } from './projects.ts';
import { replayOn } from './unsaved-edits.ts';

export function createCopy(caller: Caller, name: string, timeline: Timeline, summary: string) {
  const id = derivedId('project', randomUUID());
  return createProject(caller.db, caller.workspace, { id, name, ...restoring(caller, timeline, summary) });
}

export const copyProject = defineOperation({
  summary: 'A new project with the same timeline, for a side task. Its name is numbered if it is taken.',
  role: 'editor',
  input: aboutProject.extend({
    name: projectName.optional(),
    revision: revisionNumber.optional(),
    /** Unsaved edits to make in the copy. */
    edits: handEdits.optional(),
  }),
  output: projectView,
  async handle({ edits, ...input }, caller) {
    const original = await findProject(caller, input);
    const { name, revision } = original;
    const timeline = edits ? (await replayOn(caller, original, edits)).after : original.timeline;
    const summary = `Copy ${name} at revision ${revision}${edits ? ', with unsaved edits' : ''}`;
    return toProjectView(await createCopy(caller, input.name ?? `${name} copy`, timeline, summary));
  },
});
