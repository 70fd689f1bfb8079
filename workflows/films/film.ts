import {
  type ChildWorkflowHandle,
  continueAsNew,
  executeChild,
  isCancellation,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type FilmRef,
  type FilmStep,
  filmWorkflowId,
  type Piece,
  type ReadyShot,
  type ShootingPlan,
  WHOLE_FILM,
} from '../../domain/films/progress.ts';
import { local, media, remote } from '../activities.ts';
import { type Spawn, startWhenIdIsFree, withTaskGroup } from '../children.ts';
import { inChild, spreading } from '../parts.ts';
import { searchAttributesForChild, withFinalStatus } from '../search-attributes.ts';
import { wakeSignal } from '../signals.ts';
import { listenForWakeups, type Wakeups } from '../wakeups.ts';
import { makePiece, produceShot } from './shot.ts';

const parentClosePolicy = 'REQUEST_CANCEL';
const [NORMAL_PRIORITY, LOW_PRIORITY] = [3, 4];

export const executeFilmStep = (step: FilmStep): Promise<void> =>
  startWhenIdIsFree(() =>
    executeChild(produceFilm, {
      workflowId: filmWorkflowId(step),
      args: [step],
      parentClosePolicy,
      staticSummary: `Step ${step.step}: produce the film`,
      typedSearchAttributes: searchAttributesForChild(),
    }),
  );

/**
 * Writes the board, makes its shots, and assembles them. Its progress is all in the record, so it continues as new with
 * the same input.
 */
export async function produceFilm(step: FilmStep): Promise<void> {
  const result = await withFinalStatus(makeFilm(step), (each) => (each === 'done' ? 'completed' : 'running'));
  if (result === 'historyFull') return continueAsNew<typeof produceFilm>(step);
}

async function makeFilm(step: FilmStep): Promise<'done' | 'historyFull'> {
  const wakeups = listenForWakeups();
  const filmId = await remote.writeBoard(step);
  const film: FilmRef = { ...step, film: filmId };
  // Once for each stop at which the user reviews the film, and once more for the rest of it.
  for (;;) {
    const plan = await wakeups.recheckWhile(
      () => remote.reviewBoard(film),
      (result) => result === 'waitForUser',
    );
    if ((await shootUntilStop(film, plan, wakeups)) === 'historyFull') return 'historyFull';
    if (!plan.stop) return deliver(film, plan);

    const { stage, round } = plan.stop;
    if (stage === 'scene') await media().previewScene(film);
    await wakeups.recheckWhile(
      () => local.reviewStage({ ...film, round }),
      (result) => result === 'waitForUser',
    );
  }
}

/** Assembles each cut: a shape, language and length. The first, the master, comes last, since it finishes the step. */
async function deliver(film: FilmRef, { cutCount }: ShootingPlan): Promise<'done'> {
  for (let cut = 1; cut < cutCount; cut++)
    await spreading((spread) => media().assembleCut({ ...film, ...spread, cut }), inChild(`render-${cut + 1}`));
  await spreading((spread) => media().assembleFilm({ ...film, ...spread }), inChild('render'));
  return 'done';
}

/** Makes all that comes before the film's next stop for review, or with none, the rest of it. */
const shootUntilStop = (film: FilmRef, plan: ShootingPlan, wakeups: Wakeups) =>
  withTaskGroup((spawn) => {
    const shoot: Shoot = { film, plan, wakeups, spawn, openShots: new Map() };
    startSharedPieces(shoot);
    return wakeups.recheckWhile(
      () => startMoreShots(shoot),
      (result) => result === 'shooting',
    );
  });

/** A film while its shots are being made. */
interface Shoot {
  film: FilmRef;
  plan: ShootingPlan;
  wakeups: Wakeups;
  spawn: Spawn;
  /** The child workflows that are running, by shot number. */
  openShots: Map<number, OpenShot>;
}

interface OpenShot extends ReadyShot {
  child: Promise<ChildWorkflowHandle<typeof produceShot>>;
}

/** Makes the music, the ambience and the reference stills. A shot that needs one is woken when it is made. */
function startSharedPieces({ film, plan, wakeups, spawn, openShots }: Shoot): void {
  const make = (part: Piece['part']) =>
    wakeups.recheckWhile(
      () => makePiece({ ...film, shot: WHOLE_FILM, part }, wakeups),
      (result) => result === 'stopped',
    );
  for (const part of plan.sharedParts) {
    spawn(async () => {
      await make(part);
      await Promise.all([...openShots.values()].filter(({ references }) => references.includes(part)).map(wakeShot));
    });
  }
}

/** Starts as many shots as there is room for. It runs again whenever a shot ends, or the user answers or steers. */
async function startMoreShots({ film, plan, wakeups, spawn, openShots }: Shoot) {
  const historyFull = workflowInfo().historyLength > plan.maxHistoryEvents;
  const open = [...openShots.keys()];
  const limit = historyFull ? 0 : plan.maxOpenShots - open.length;
  const { ready, allDone, needsRewrite } = await local.selectShots({ ...film, open, limit, stage: plan.stop?.stage });
  for (const shot of ready) {
    const child = startShot(film, shot, plan);
    openShots.set(shot.shot, { ...shot, child });
    spawn(async () => {
      await (await child).result();
      openShots.delete(shot.shot);
      wakeups.wake();
    });
  }
  // The user steered the film, so the model rewrites the prompts of the shots that have not started.
  if (needsRewrite) await remote.rewriteSteeredShots(film).then(wakeups.wake);
  // Shots that this call started are not in `open`, but with any, `allDone` and `historyFull` are both false.
  if (open.length > 0) return 'shooting';
  return allDone ? 'allShotsDone' : historyFull ? 'historyFull' : 'shooting';
}

/** A long film gives way to other work. The fairness key counts only on a server that has fairness turned on. */
function startShot(film: FilmRef, { shot, parts }: ReadyShot, { shotCount, maxOpenShots, workspace }: ShootingPlan) {
  const priority = { priorityKey: shotCount > maxOpenShots ? LOW_PRIORITY : NORMAL_PRIORITY, fairnessKey: workspace };
  const workflowId = `${filmWorkflowId(film)}-shot-${shot}`;
  return startWhenIdIsFree(() =>
    startChild(produceShot, {
      workflowId,
      args: [{ ...film, shot, parts }],
      priority,
      parentClosePolicy,
      staticSummary: `Shot ${shot} of ${shotCount}`,
      typedSearchAttributes: searchAttributesForChild(),
    }),
  );
}

async function wakeShot({ child }: OpenShot): Promise<void> {
  // Signalling a shot that has just ended fails, and does not matter.
  await (await child).signal(wakeSignal).catch((error) => {
    if (isCancellation(error)) throw error;
  });
}
