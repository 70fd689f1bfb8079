import type { FilmRef, PieceRef, TakeRef } from '../../domain/films/progress.ts';
import { local, media, remote } from '../activities.ts';
import { withTasks } from '../children.ts';
import { buy } from '../purchases/buy.ts';
import { openWaiting, type Waiting } from '../waiting.ts';

/**
 * One shot: its picture and its narration, side by side. If it needs a person it ends there, holding nothing, and
 * the film starts it again once they have answered.
 */
export async function produceShot(shot: FilmRef & { shot: number }): Promise<'made' | 'stopped'> {
  const waiting = openWaiting();
  const make = (part: PieceRef['part']) => makePiece({ ...shot, part }, waiting);
  const made = { picture: false, voice: false };
  await withTasks(async (spawn) => {
    spawn(async () => (made.picture = (await make('still')) && (await make('clip'))));
    spawn(async () => (made.voice = await make('voice')));
  });
  if (!made.picture || !made.voice) return 'stopped';
  await media().wrapShot(shot);
  return 'made';
}

/** Buys and judges takes until the record has one to keep. Resolves to false if it cannot go on without a person. */
export async function makePiece(piece: PieceRef, waiting: Waiting): Promise<boolean> {
  for (;;) {
    const action = await waiting.askWhile(
      () => local.nextTurn(piece),
      ({ next }) => next === 'references',
    );
    if (action.next === 'buy') await shootTake({ ...piece, take: action.take }, waiting);
    else if (action.next === 'frame') await media().frameOwnPhoto(piece);
    else return action.next === 'done';
  }
}

async function shootTake(take: TakeRef, waiting: Waiting): Promise<void> {
  const bought = await buy(waiting, () => local.reserveTake(take));
  if (bought.state !== 'bought') return local.noteMiss({ ...take, miss: bought });
  const delivered = { ...take, asset: bought.asset };
  if ((await media().checkTake(delivered)) === 'unscored') await remote.scoreTake(delivered);
}
