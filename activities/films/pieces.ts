import { Refusal } from '../../domain/errors.ts';
import type { Shot } from '../../domain/films/board.ts';
import { describePiece, isEssential, isPicturePiece, type PlannedPiece } from '../../domain/films/pieces.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import { planShot } from '../../domain/films/production.ts';
import { filmWorkflowId, type PieceAction, type PieceRef, type TakeRef } from '../../domain/films/progress.ts';
import { decideTake, isSettled, parseChoice, rewordedShot, type Take, withNotes } from '../../domain/films/takes.ts';
import { isDraft } from '../../domain/purchases/models.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { beginShot, closeShots, type Film, lockFilm, rewriteShot, shotsOf } from '../../store/films/films.ts';
import { abandonTakes, insertTakes, markTake, newTake, purchasePathOf, spareCredits } from '../../store/films/takes.ts';
import { askUser, withdrawShotQuestions } from '../../store/runs/questions.ts';
import { recordEvent, reportProgress } from '../../store/runs/record.ts';
import { enqueueWake } from '../../store/runs/waits.ts';
import type { Services } from '../services.ts';
import { productionOf, takesOfPiece, takesUsedBy } from './takes.ts';

/** What a piece needs next. When its last take has a verdict, this keeps a take, orders a retake or asks the user. */
export async function decidePieceAction({ db }: Services, piece: PieceRef): Promise<PieceAction> {
  for (;;) {
    const [[shot], takes] = await Promise.all([
      shotsOf(db, piece.film, piece.shot, piece.shot),
      takesOfPiece(db, piece),
    ]);
    const last = takes.at(-1);
    if (shot?.state === 'dropped') return { next: 'stop' };
    if (!last || takes.some(isSettled)) return { next: 'done' };
    if (!last.need) return { next: 'fitPhoto' };
    if (last.state === 'open') {
      const unready = (await takesUsedBy(db, piece.film, last.need)).some((all) => all.length && !all.some(isSettled));
      if (unready) return { next: 'waitForReferences' };
      const held = isPicturePiece(piece) && !(await beginShot(db, piece.film, piece.shot));
      return held ? { next: 'stop' } : howToMake(db, piece, last.take, last.need, takes.length > 1);
    }
    if ((await db.transaction((tx) => actOnVerdict(tx, { ...piece, take: last.take }))) === 'asked')
      return { next: 'stop' };
  }
}

async function howToMake(
  db: Db,
  piece: PieceRef,
  take: number,
  need: PlannedPiece,
  isRetake: boolean,
): Promise<PieceAction> {
  if (need.mostSeconds) return { next: 'prepareLipSync' };
  const before =
    need.continues && !isRetake ? await takesOfPiece(db, { ...piece, shot: piece.shot - 1, part: 'clip' }) : [];
  const clip = before.find(({ state }) => state === 'kept')?.asset;
  return clip ? { next: 'takeLastFrame', clip } : { next: 'buy', take, draft: isDraft(need.model) };
}

/** The next shot may be waiting for this one's last frame, and need not wait for the rest of it. */
async function wakeForNextShot(tx: Db, ref: TakeRef): Promise<void> {
  const [next] = await shotsOf(tx, ref.film, ref.shot + 1, ref.shot + 1);
  if (next?.shot.continues) await enqueueWake(tx, ref.run, `${purchasePathOf(ref)} kept`, filmWorkflowId(ref));
}

/** Under the film's lock, so that two shots cannot both take the last of the budget. */
async function actOnVerdict(tx: Db, ref: TakeRef): Promise<'decided' | 'asked'> {
  const film = await lockFilm(tx, ref.film);
  const takes = await takesOfPiece(tx, ref);
  const last = takes.at(-1);
  if (last?.take !== ref.take || takes.some(isSettled) || !last.need || !last.verdict) return 'decided';

  const retake = withNotes(last.need, last.verdict);
  const spare = await spareCredits(tx, film, ref.run);
  const decision = decideTake(takes, last, film.brief.retakes, priceOf([retake]), spare);
  if (decision.is === 'ask') return resolveFailedPiece(tx, film, ref, last, last.need, spare);
  if (decision.is === 'skip') await skipPiece(tx, ref);
  if (decision.is === 'retake') {
    await orderRetake(tx, ref, retake);
    await reportProgress(tx, ref.run, ref.step, `Retaking ${describePiece(ref)}: ${reasonOf(last)}`);
  }
  if (decision.is === 'keep') {
    await markTake(tx, { ...ref, take: decision.take.take }, 'kept');
    if (ref.part === 'clip') await wakeForNextShot(tx, ref);
    if (takes.length > 1) await recordEvent(tx, ref.run, 'take_kept', { ...ref, take: decision.take.take });
  }
  return 'decided';
}

const reasonOf = ({ verdict }: Take): string =>
  verdict?.fault?.reason ?? (verdict?.problems.join(' ') || `It scored ${verdict?.score} of 10.`);

async function orderRetake(tx: Db, ref: TakeRef, need: PlannedPiece): Promise<void> {
  await markTake(tx, ref, 'judged');
  await insertTakes(tx, ref.film, [newTake(need, ref.take + 1, priceOf([need]))]);
}

/** Without its picture a shot is dropped. Anything else, the film just does without. */
async function skipPiece(tx: Db, ref: TakeRef): Promise<void> {
  await markTake(tx, ref, 'forgone');
  await reportProgress(tx, ref.run, ref.step, `Going on without ${describePiece(ref)}`);
  if (!isEssential(ref)) return;
  await closeShots(tx, ref.film, [ref.shot], 'dropped');
  await withdrawShotQuestions(tx, ref.film, ref.shot);
  await abandonTakes(tx, ref.film, ref.shot);
}

/** The need with a person's new words, and the shot as the board should now have it. */
async function reworded(
  tx: Db,
  film: Film,
  need: PlannedPiece,
  words: string,
): Promise<{ need?: PlannedPiece; shot?: Shot }> {
  const [row] = await shotsOf(tx, film.id, need.shot, need.shot);
  if (!row) return { need: { ...need, order: { ...need.order, prompt: words } } };
  const shot = rewordedShot(row.shot, need, words);
  return {
    shot,
    need: planShot(await productionOf(tx, film), shot, need.shot).find(({ part }) => part === need.part),
  };
}

/** Has the user retry, reword or drop a piece. An answer that cannot be followed gets the question again, with the reason. */
async function resolveFailedPiece(tx: Db, film: Film, ref: TakeRef, last: Take, need: PlannedPiece, spare: number) {
  const price = priceOf([need]);
  // The same words would be refused again, and a refusal may be billed.
  const mayRetry = price <= spare && last.verdict?.fault?.cause !== 'content_policy';
  const options = [
    ...(mayRetry ? [{ label: `Try again for ${count(price, 'credit')}`, value: 'retry' }] : []),
    { label: isEssential(ref) ? 'Drop the shot' : 'Go on without it', value: 'drop' },
  ];
  const { prompt } = need.order;
  const way =
    price <= spare
      ? prompt &&
        `To reword it, for ${count(price, 'credit')}, answer with new words in place of ${quoted(prompt, 120)}.`
      : 'What was approved for the film has no room for another take.';

  for (let round = 1, remark = ''; ; round++) {
    const text = `${remark}Could not make ${describePiece(ref)}. ${reasonOf(last)} ${way}`.trim();
    const asker = { run: ref.run, key: `${purchasePathOf(ref)} ${round}`, workflow: filmWorkflowId(ref) };
    const { id, answer, closed } = await askUser(tx, asker, { text, options });
    if (!answer) {
      if (closed) throw new Refusal('conflict', 'The run has ended.');
      await markTake(tx, ref, 'judged', id);
      return 'asked';
    }
    const choice = parseChoice(answer);
    if (choice?.is === 'skip') {
      await skipPiece(tx, ref);
      return 'decided';
    }
    const next =
      choice?.is === 'reword' && prompt
        ? await reworded(tx, film, need, choice.words)
        : { need: choice?.is === 'retry' && mayRetry ? need : undefined, shot: undefined };
    if (next.need && priceOf([next.need]) <= spare) {
      if (next.shot) await rewriteShot(tx, film.id, ref.shot, next.shot);
      await orderRetake(tx, ref, next.need);
      return 'decided';
    }
    remark = `${quoted(answer.text)} could not be followed. `;
  }
}
