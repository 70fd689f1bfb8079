import {
  type ChildWorkflowHandle,
  continueAsNew,
  executeChild,
  isCancellation,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { type FilmRef, filmWorkflowId, type Piece, type Schedule } from '../domain/film/progress.ts';
import { books, media, outside } from './activities.ts';
import { openShop, type Shop } from './buying.ts';
import { AS_CHILD, type Spawn, whenFree, withTasks } from './children.ts';
import { makePiece, produceShot } from './shot.ts';
import { wakeSignal } from './signals.ts';

type FilmStep = Omit<FilmRef, 'film'>;

/** Does a run's film step, as a child of the run. */
export const runFilm = (step: FilmStep): Promise<void> =>
  whenFree(() => executeChild(produceFilm, { ...AS_CHILD, workflowId: filmWorkflowId(step), args: [step] }));

/** Board, shots, assembly. Where it has got to is all in the record, so it continues as new with the same input. */
export async function produceFilm(step: FilmStep): Promise<void> {
  const shop = openShop();
  const film = { ...step, film: await outside.directFilm(step) };
  const schedule = await shop.until(() => outside.reviewBoard(film));

  const finished = await withTasks((spawn) => shoot(film, schedule, shop, spawn));
  if (!finished) return continueAsNew<typeof produceFilm>(step);
  await media().finishFilm(film);
}

/** Keeps a window of shots going until none is left, or until this history is long enough. */
function shoot(film: FilmRef, schedule: Schedule, shop: Shop, spawn: Spawn): Promise<boolean> {
  const open = new Map<number, Promise<ChildWorkflowHandle<typeof produceShot>>>();
  const shared = (part: Piece['part']) =>
    shop.until(async () => (await makePiece({ ...film, shot: 0, part }, shop)) || undefined);

  // Shots start at once, and buy their narration while they wait for the reference stills.
  const references = schedule.shared.filter((part) => part !== 'music');
  if (references.length > 0) {
    spawn(async () => {
      await withTasks(async (spawnOne) => references.map((part) => spawnOne(() => shared(part))));
      await Promise.all([...open.values()].map(wake));
    });
  }
  if (schedule.shared.includes('music')) spawn(() => shared('music'));

  return shop.until(async () => {
    const historyIsFull = workflowInfo().historyLength > schedule.historyEvents;
    const [busy, room] = [[...open.keys()], historyIsFull ? 0 : schedule.window - open.size];
    const { ready, finished, toRewrite } = await books.shotsToMake({ ...film, busy, room });
    for (const shot of ready) {
      const child = startShot(film, shot, schedule);
      open.set(shot, child);
      spawn(async () => {
        await (await child).result();
        open.delete(shot);
        shop.wake();
      });
    }
    if (toRewrite) await outside.rewriteHeldShots(film).then(shop.wake);
    return busy.length === 0 && (finished || historyIsFull) ? finished : undefined;
  });
}

/** A film too long for one window yields to other work on the task queues, and workspaces take turns there. */
function startShot(film: FilmRef, shot: number, { shots, window, workspace }: Schedule) {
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
