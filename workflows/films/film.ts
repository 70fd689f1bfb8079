import {
  type ChildWorkflowHandle,
  continueAsNew,
  executeChild,
  isCancellation,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { type FilmRef, filmWorkflowId, type Piece, type ShootingSchedule } from '../../domain/films/progress.ts';
import { local, media, remote } from '../activities.ts';
import { AS_CHILD, type Spawn, whenFree, withTasks } from '../children.ts';
import { wakeSignal } from '../runs/signals.ts';
import { openWaiting, type Waiting } from '../waiting.ts';
import { makePiece, produceShot } from './shot.ts';

type FilmStep = Omit<FilmRef, 'film'>;

/** Does a run's film step, as a child of the run. */
export const runFilm = (step: FilmStep): Promise<void> =>
  whenFree(() => executeChild(produceFilm, { ...AS_CHILD, workflowId: filmWorkflowId(step), args: [step] }));

/** Board, shots, assembly. Where it has got to is all in the record, so it continues as new with the same input. */
export async function produceFilm(step: FilmStep): Promise<void> {
  const waiting = openWaiting();
  const film = { ...step, film: await remote.directFilm(step) };
  const schedule = (await waiting.askWhile(
    () => remote.reviewBoard(film),
    (approved) => !approved,
  )) as ShootingSchedule;

  const { finished } = await withTasks((spawn) => {
    const set: FilmSet = { film, schedule, waiting, spawn, shots: new Map() };
    makeSharedPieces(set);
    return waiting.askWhile(
      () => fillWindow(set),
      ({ stopHere }) => !stopHere,
    );
  });
  if (!finished) return continueAsNew<typeof produceFilm>(step);
  await media().finishFilm(film);
}

/** A film while it is being shot. */
interface FilmSet {
  film: FilmRef;
  schedule: ShootingSchedule;
  waiting: Waiting;
  spawn: Spawn;
  /** Those that are being made, by number. */
  shots: Map<number, Promise<ChildWorkflowHandle<typeof produceShot>>>;
}

/** The music and the reference stills. Shots do not wait to start: they buy their narration meanwhile. */
function makeSharedPieces({ film, schedule, waiting, spawn, shots }: FilmSet): void {
  const make = (part: Piece['part']) =>
    waiting.askWhile(
      () => makePiece({ ...film, shot: 0, part }, waiting),
      (made) => !made,
    );
  const references = schedule.shared.filter((part) => part !== 'music');
  if (references.length > 0) {
    spawn(async () => {
      await withTasks(async (spawnOne) => references.map((part) => spawnOne(() => make(part))));
      await Promise.all([...shots.values()].map(wake));
    });
  }
  if (schedule.shared.includes('music')) spawn(() => make('music'));
}

/** Starts as many shots as there is room for. This history stops once none is open and it is long enough, or none is left. */
async function fillWindow({ film, schedule, waiting, spawn, shots }: FilmSet) {
  const historyIsFull = workflowInfo().historyLength > schedule.historyEvents;
  const [busy, room] = [[...shots.keys()], historyIsFull ? 0 : schedule.window - shots.size];
  const { ready, finished, toRewrite } = await local.shotsToMake({ ...film, busy, room });
  for (const shot of ready) {
    const child = startShot(film, shot, schedule);
    shots.set(shot, child);
    spawn(async () => {
      await (await child).result();
      shots.delete(shot);
      waiting.wake();
    });
  }
  if (toRewrite) await remote.rewriteHeldShots(film).then(waiting.wake);
  return { finished, stopHere: busy.length === 0 && (finished || historyIsFull) };
}

/** A film too long for one window yields to other work on the task queues, and workspaces take turns there. */
function startShot(film: FilmRef, shot: number, { shots, window, workspace }: ShootingSchedule) {
  const priority = { priorityKey: shots > window ? 4 : 3, fairnessKey: workspace };
  const workflowId = `${filmWorkflowId(film)}-shot-${shot}`;
  return whenFree(() => startChild(produceShot, { ...AS_CHILD, workflowId, priority, args: [{ ...film, shot }] }));
}

/** A shot that has just ended needs no waking. */
async function wake(child: Promise<ChildWorkflowHandle<typeof produceShot>>): Promise<void> {
  await (await child).signal(wakeSignal).catch((error) => {
    if (isCancellation(error)) throw error;
  });
}
