import { randomUUID } from 'node:crypto';
import { refuse } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { openProject } from '../../store/projects/projects.ts';
import { insertBatchRows } from '../../store/recipes/deliveries.ts';
import { lockStart } from '../../store/runs/keyed.ts';
import { findRun, type Run } from '../../store/runs/runs.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { appendAssets } from '../projects/projects.ts';
import { runView } from '../schemas.ts';
import { recordRun, startWorkflow } from '../workflows.ts';
import { withBriefInputs } from './brief.ts';
import { importFilesOf, inputHashesOf, requireSameInput } from './same-input.ts';
import {
  ownProjectOf,
  playheadOf,
  projectNameFor,
  requestOf,
  type StartInput,
  startIn,
  startInput,
} from './start-input.ts';
import { viewRun } from './view.ts';

export const newRunId = (): string => derivedId('run', randomUUID());

export const startRun = defineOperation({
  summary: 'Start a run: from a request in plain language, or from a recipe, once or for each row of a table.',
  role: 'editor',
  route: 'POST /runs',
  rate: 'plans',
  keyedBy: 'key',
  statusOf: () => 201,
  input: startInput,
  output: runView,
  async handle(input, caller) {
    const request = requestOf(input);
    const id = input.key ? derivedId('run', caller.workspace, input.key) : newRunId();
    const earlier = (input.key && (await findRun(caller.db, id))) || (await createRun(caller, id, request, input));
    if (earlier) await requireSameInput(caller, earlier, input);
    if (!earlier || earlier.status === 'planning') await startWorkflow(caller, { id });
    return viewRun(caller, id);
  },
});

/** If another start with the same key got there first, this changes no project, and resolves to that one's run. */
async function createRun(caller: Caller, id: string, request: string, input: StartInput): Promise<Run | undefined> {
  const { key, mode, posture, budget, metadata, conversation, queue, model, thinking, recipe } = input;
  const { db, workspace, actor } = caller;
  const files = await importFilesOf(caller, input);
  const { script, rows, delivery } = await startIn(caller, input);
  const { project: given, refs } = await withBriefInputs(caller, request, { project: input.project, refs: files.refs });
  const name = (await projectNameFor(caller, given, conversation)) ?? ownProjectOf(id);
  const [media] = await Promise.all([getAssets(db, workspace, files.media), getAssets(db, workspace, refs)]);
  const inputHashes = key ? await inputHashesOf(caller, input, files, script) : undefined;

  async function save(db: Db): Promise<undefined> {
    const project = await appendAssets({ ...caller, db }, await openProject(db, workspace, name, actor), media);
    const selection = input.select.flatMap((wanted) => itemIdsFor(project.timeline, wanted));
    const focus = { selection, playhead: playheadOf(input) };
    const inputs = { by: actor, mode, posture, budget, refs, focus, queued: queue, model, thinking, recipe, delivery };
    const turn = !script || conversation || queue ? { conversation } : undefined;
    await recordRun(db, { id, workspace, project: project.id, request, metadata, inputs, script, inputHashes }, turn);
    if (rows) await insertBatchRows(db, id, rows);
  }
  if (!key) return rows ? db.transaction(save) : save(db);
  return db.transaction(async (tx) => {
    await lockStart(tx, id);
    return (await findRun(tx, id)) ?? save(tx);
  });
}

function itemIdsFor(timeline: Timeline, wanted: string): string[] {
  const ids = itemsOf(timeline).flatMap(({ id, name }) => (id === wanted || name === wanted ? id : []));
  if (ids.length === 0) refuse(`There is no item ${quoted(wanted)} to select.`);
  return ids;
}
