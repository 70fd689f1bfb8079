import { randomUUID } from 'node:crypto';
import { Context } from '@temporalio/activity';
import { languageModel } from '../../adapters/llm/ask.ts';
import { REEL_SHOTS, redirectOnModel } from '../../adapters/llm/director.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Shot } from '../../domain/films/board.ts';
import { isPicturePiece } from '../../domain/films/pieces.ts';
import { planShot } from '../../domain/films/production.ts';
import { type FilmRef, filmWorkflowId } from '../../domain/films/progress.ts';
import { requireWithin } from '../../domain/limits.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import {
  type FilmSteer,
  filmsOf,
  getFilm,
  heldShots,
  holdShots,
  lockFilm,
  releaseShots,
  rewriteShot,
  type ShotRow,
  saveSteer,
} from '../../store/films/films.ts';
import { replaceNeed } from '../../store/films/takes.ts';
import { askUser } from '../../store/runs/questions.ts';
import { recordEvent } from '../../store/runs/record.ts';
import type { Run } from '../../store/runs/runs.ts';
import { enqueueWake } from '../../store/runs/waits.ts';
import type { Services } from '../services.ts';
import { productionOf } from './takes.ts';

const SHOWN_SHOTS = 8;
const MOST_CHARACTERS = 300;

/** "Make the rest of it night-time" means "night-time" to a picture model. */
const COMMAND_PREFIX =
  /^(?:please |now )*(?:make|set|turn) (?:the rest(?: of (?:it|them|the \w+))?|(?:the )?(?:remaining|other) shots|it|them)\s+/i;

const promptWordsOf = ({ direction }: FilmSteer) => direction.replace(COMMAND_PREFIX, '');

/** The held shots as the steer would leave them. */
const steered = (held: ShotRow[], steer: FilmSteer): ShotRow[] =>
  held.map((row, index) => ({ ...row, shot: steeredShot(row.shot, steer, index) }));

function steeredShot(shot: Shot, steer: FilmSteer, index: number): Shot {
  const rewrite = steer.rewritten?.[index];
  const added = promptWordsOf(steer);
  const extended = (words: string) =>
    `${words
      .replace(/[.\s]+$/, '')
      .slice(0, 1000 - added.length - 2)
      .toWellFormed()}, ${added}`;
  const { motion, endFrame } = shot;
  const rest = {
    motion: motion && extended(motion),
    endFrame: endFrame?.prompt ? { ...endFrame, prompt: extended(endFrame.prompt) } : endFrame,
  };
  // The scene's setting may contradict the steer. The new prompt already has whatever of it still applies.
  return { ...shot, ...rest, ...(rewrite ? { ...rewrite, setting: '' } : { prompt: extended(shot.prompt) }) };
}

const isBeingWritten = ({ rewritten }: FilmSteer, held: ShotRow[]) => rewritten && rewritten.length < held.length;

async function confirmSteer(db: Db, ref: FilmRef, steer: FilmSteer, held: ShotRow[]) {
  const shots = `the ${count(held.length, 'shot')} not yet started`;
  const words = quoted(promptWordsOf(steer));
  const asked = steer.rewritten ? `Use these new prompts, for ${words}, in ${shots}?` : `Add ${words} to ${shots}?`;
  const text = [
    [steer.remark, asked, 'The cost stays the same.'].filter(Boolean).join(' '),
    ...steered(held.slice(0, SHOWN_SHOTS), steer).map(
      ({ number, shot }) => `${number}. ${quoted([shot.prompt, shot.style].filter(Boolean).join(' / '), 600)}`,
    ),
    ...(held.length > SHOWN_SHOTS ? [`… and ${held.length - SHOWN_SHOTS} more.`] : []),
  ].join('\n');
  const options = [
    { label: 'Apply it', value: 'apply' },
    { label: 'Leave them as they are', value: 'leave' },
  ];
  return askUser(db, { run: ref.run, key: steer.key, workflow: filmWorkflowId(ref) }, { text, options, strict: true });
}

/** Holds the shots whose pictures are not yet ordered, and asks whether to change them. The others go on. */
export function steerFilm({ db, env }: Services, run: Run, step: number, text: string, by: string): Promise<string> {
  return db.transaction(async (tx) => {
    requireWithin(text.length, MOST_CHARACTERS, 'Characters in a direction for a film');
    const found = (await filmsOf(tx, run.chain)).find((each) => each.step === step);
    if (!found) throw new Refusal('conflict', 'The board is still being written. Steer the film once it has one.');
    const film = await lockFilm(tx, found.id);
    if (!film.approved) throw new Refusal('conflict', 'The board is under review. Give those words as your answer.');
    if (film.steer) throw new Refusal('conflict', 'The last steer has not been answered yet.');

    const direction = text.trim().replace(/[.\s]+$/, '');
    const steer = { key: randomUUID(), direction, by, rewritten: languageModel(env) && [] };
    const held = await holdShots(tx, film.id, steer);
    if (held === 0) {
      throw new Refusal('conflict', 'Every shot has been started. Once the film is finished, any can be remade.');
    }
    const ref = { run: run.id, step, film: film.id };
    // A model takes too long to be asked under the run's lock, so the film's own workflow does that.
    if (steer.rewritten) await enqueueWake(tx, run.id, steer.key, filmWorkflowId(ref));
    else await confirmSteer(tx, ref, steer, await heldShots(tx, film.id));
    return `Holding the ${count(held, 'shot')} not yet started, until the change is applied or turned down.`;
  });
}

/** Has the director rewrite the held shots, a few at a time. Each is stored, so a retry or a reset finds the same words. */
export async function rewriteSteeredShots({ db, env }: Services, ref: FilmRef): Promise<void> {
  const model = languageModel(env);
  for (;;) {
    const [{ steer, head }, held] = [await getFilm(db, ref.film), await heldShots(db, ref.film)];
    if (!steer?.rewritten || !isBeingWritten(steer, held)) return;
    const done = steer.rewritten;
    const shots = held.slice(done.length, done.length + REEL_SHOTS).map(({ shot }) => shot);
    const reply =
      model &&
      (await redirectOnModel(model, { ...head, shots }, steer.direction, Context.current().cancellationSignal));
    await db.transaction(async (tx) => {
      if (reply) await recordEvent(tx, ref.run, 'model_called', { step: ref.step, role: 'director', ...reply.usage });
      const { steer: now } = await lockFilm(tx, ref.film);
      if (now?.key !== steer.key || now.rewritten?.length !== done.length) return;
      const rewritten = reply?.value && [...done, ...reply.value.shots];
      await saveSteer(tx, ref.film, { ...steer, rewritten, remark: reply?.failure?.reason });
    });
  }
}

/** Asks about a steer once its words are ready. When it has an answer, acts on it and lets the held shots go on. */
export function applySteerIfAnswered(db: Db, ref: FilmRef): Promise<'unwritten' | 'asked' | 'settled'> {
  return db.transaction(async (tx) => {
    const film = await lockFilm(tx, ref.film);
    const { steer } = film;
    if (!steer) return 'settled';
    const held = await heldShots(tx, film.id);
    if (isBeingWritten(steer, held)) return 'unwritten';
    const { answer } = await confirmSteer(tx, ref, steer, held);
    if (!answer) return 'asked';
    await releaseShots(tx, film.id);
    if (answer.value !== 'apply') return 'settled';
    const production = await productionOf(tx, film);
    for (const { number, shot } of steered(held, steer)) {
      await rewriteShot(tx, film.id, number, shot);
      for (const need of planShot(production, shot, number).filter(isPicturePiece))
        await replaceNeed(tx, film.id, need);
    }
    const shots = held.map(({ number }) => number);
    const { direction, by, rewritten } = steer;
    await recordEvent(tx, ref.run, 'film_steered', { step: ref.step, direction, by, shots, rewritten });
    return 'settled';
  });
}
