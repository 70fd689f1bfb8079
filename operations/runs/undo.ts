import { Refusal } from '../../domain/errors.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { quoted, shellWord } from '../../domain/words.ts';
import { editsAround, projectAt, saveRevision } from '../../store/projects/projects.ts';
import { eventsOf, recordEvent } from '../../store/runs/record.ts';
import { defineOperation } from '../operation.ts';
import { restoring, toProjectView } from '../projects/projects.ts';
import { aboutRun, projectView } from '../schemas.ts';
import { ownRun } from './view.ts';

export const undoRun = defineOperation({
  summary: "Reverse all of a finished run's edits, as one new revision. It refunds nothing.",
  role: 'editor',
  route: 'POST /runs/{run}/undo',
  input: aboutRun,
  output: projectView,
  async handle(input, caller) {
    const { db, actor } = caller;
    const run = await ownRun(caller, input.run);
    if (!hasEnded(run.status))
      throw new Refusal('refused', 'The run has not finished. Cancel it first, or wait for it.');

    const head = await projectAt(db, run.project);
    const [first, since] = await editsAround(db, head, run.id);
    if (!first)
      throw new Refusal('refused', `The run made no edits to ${quoted(head.name)}, so there is nothing to undo.`);
    if (since && (await eventsOf(db, run.id)).some(({ type }) => type === 'undone'))
      throw new Refusal('refused', `The run was already undone, in revision ${since.revision}.`);
    if (since) {
      throw new Refusal(
        'refused',
        `${since.author} saved revision ${since.revision} after the run's first edit, and an undo would lose it. ` +
          `To go back anyway, use \`greenlight project restore ${shellWord(head.name)} ${first.revision - 1}\`.`,
      );
    }
    const { timeline } = await projectAt(db, run.project, first.revision - 1);
    return db.transaction(async (tx) => {
      const undone = await saveRevision(tx, head, restoring(caller, timeline, `Undo ${run.id}`));
      const { revision, hash } = undone;
      await recordEvent(tx, run.id, 'undone', { by: actor, revision, before: head.hash, after: hash });
      return toProjectView(undone);
    });
  },
});
