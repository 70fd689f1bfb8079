import { type FilmRef, kindOfPart, type PieceRef, type ReadyShot, type TakeRef } from '../../domain/films/progress.ts';
import { local, media, remote } from '../activities.ts';
import { withTaskGroup } from '../children.ts';
import { buy } from '../purchases/buy.ts';
import { withFinalStatus } from '../search-attributes.ts';
import { nameOfPiece } from '../summaries.ts';
import { listenForWakeups, type Wakeups } from '../wakeups.ts';

type ShotRef = FilmRef & { shot: number };
type ShotInput = ShotRef & Pick<ReadyShot, 'parts'>;

/** Each is made from those before it. */
const PICTURES = ['still', 'end', 'clip'] as const;

/**
 * One shot: its frames and then its clip, beside them its lines and sound effects, and last its lip-sync. If the user
 * has to be asked, the shot stops, and the film starts it again after the answer.
 */
export function produceShot(shot: ShotInput): Promise<'done' | 'stopped'> {
  return withFinalStatus(makeShot(shot), (result) => (result === 'done' ? 'completed' : 'paused'));
}

async function makeShot({ parts, ...shot }: ShotInput): Promise<'done' | 'stopped'> {
  const wakeups = listenForWakeups();
  let stopped = false;
  async function makeInTurn(wanted: readonly PieceRef['part'][]): Promise<void> {
    for (const part of wanted.filter((each) => parts.includes(each))) {
      if ((await makePiece({ ...shot, part }, wakeups)) === 'done') continue;
      stopped = true;
      return;
    }
  }

  await withTaskGroup(async (spawn) => {
    spawn(() => makeInTurn(PICTURES));
    for (const part of parts) if (['voice', 'sound'].includes(kindOfPart(part))) spawn(() => makeInTurn([part]));
  });
  if (!stopped) await makeInTurn(['lipsync']);
  if (stopped) return 'stopped';
  // Marks it as made, and encodes it now, so that assembling the film is quick.
  await media().finishShot(shot);
  return 'done';
}

/** Buys takes of a piece until one is kept. `decidePieceAction` keeps a take, orders a retake or asks the user. */
export async function makePiece(piece: PieceRef, wakeups: Wakeups): Promise<'done' | 'stopped'> {
  for (;;) {
    const action = await wakeups.recheckWhile(
      () => local.decidePieceAction(piece),
      (each) => each.next === 'waitForReferences',
    );
    if (action.next === 'buy') await buyAndCheckTake({ ...piece, take: action.take }, action.draft, wakeups);
    else if (action.next === 'fitPhoto') await media().fitPhotoToCanvas(piece);
    else if (action.next === 'takeLastFrame') await media().takeLastFrame({ ...piece, clip: action.clip });
    else if (action.next === 'prepareLipSync') await media().prepareLipSync(piece);
    // `stop`: the user has been asked about the piece, or has dropped its shot.
    else return action.next === 'stop' ? 'stopped' : 'done';
  }
}

/** Every take but a draft is checked for being playable. A picture that passes is also scored by a vision model, if one is set. */
async function buyAndCheckTake(take: TakeRef, draft: boolean, wakeups: Wakeups): Promise<void> {
  const result = await buy({ run: take.run, name: nameOfPiece(take), thing: take.part }, wakeups, () =>
    local.reserveTake(take),
  );
  if (result.state !== 'bought') return local.recordFailedTake({ ...take, result });
  const bought = { ...take, asset: result.asset };
  if (draft) return local.acceptDraft(bought);
  if ((await media().checkTake(bought)) === 'needsScore') await remote.scoreTake(bought);
}
