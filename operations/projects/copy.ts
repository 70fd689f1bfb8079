import { randomUUID } from 'node:crypto';
import { derivedId } from '../../domain/hash.ts';
import type { Timeline } from '../../domain/timeline/timeline.ts';
import type { Db } from '../../store/db.ts';
import { createProject } from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { projectName, projectView } from '../schemas.ts';
import { aboutProject, findProject, revisionNumber, toProjectView } from './projects.ts';

export function createCopy(db: Db, { workspace, actor }: Caller, name: string, timeline: Timeline, summary: string) {
  return createProject(db, workspace, {
    id: derivedId('project', randomUUID()),
    name,
    author: actor,
    summary,
    commands: [{ type: 'restore', timeline }],
  });
}

export const copyProject = defineOperation({
  summary: 'A new project with the same timeline, for a side task. Its name is numbered if it is taken.',
  role: 'editor',
  input: aboutProject.extend({ name: projectName.optional(), revision: revisionNumber.optional() }),
  output: projectView,
  async handle(input, caller) {
    const { name, revision, timeline } = await findProject(caller, input);
    return toProjectView(
      await createCopy(
        caller.db,
        caller,
        input.name ?? `${name} copy`,
        timeline,
        `Copy ${name} at revision ${revision}`,
      ),
    );
  },
});
