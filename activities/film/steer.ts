import { randomUUID } from 'node:crypto';
import { Refusal } from '../../domain/errors.ts';
import type { Shot } from '../../domain/film/board.ts';
import { isPicture, needsOfShot } from '../../domain/film/pieces.ts';
import { type FilmRef, filmWorkflowId } from '../../domain/film/progress.ts';
import { requireWithin } from '../../domain/limits.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { filmsOf, heldShots, holdShots, lockFilm, releaseShots, rewriteShot, type Steer } from '../../store/films.ts';
import { ask } from '../../store/questions.ts';
import { record } from '../../store/record.ts';
import type { Run } from '../../store/runs.ts';
import { reorder } from '../../store/takes.ts';
import type { Services } from '../services.ts';

const SHOWN_SHOTS = 8;
const MOST_CHARACTERS = 300;

/** "Make the rest of it night-time" means "night-time" to a picture model. */
const ADDRESS =
  /^(?:please |now )*(?:make|set|turn) (?:the rest(?: of (?:it|them|the \w+))?|(?:the )?(?:remaining|other) shots|it|them)\s+/i;

function steered(shot: Shot, { direction }: Steer): Shot {
  const kept = shot.prompt.replace(/[.\s]+$/, '').slice(0, 1000 - direction.length - 2);
  return { ...shot, prompt: `${kept.toWellFormed()}, ${direction}` };
}

async function putToPerson(db: Db, ref: FilmRef, steer: Steer) {
  const held = await heldShots(db, ref.film);
  const lines = held
    .slice(0, SHOWN_SHOTS)
    .map(({ number, shot }) => `${number}. ${quoted(steered(shot, steer).prompt, 400)}`);
  const text = [
    `Add ${quoted(steer.direction)} to the ${count(held.length, 'shot')} not yet started? The cost stays the same.`,
    ...lines,
    ...(held.length > SHOWN_SHOTS ? [`… and ${held.length - SHOWN_SHOTS} more.`] : []),
  ].join('\n');
  const options = [
    { label: 'Apply it', value: 'apply' },
    { label: 'Leave them as they are', value: 'leave' },
  ];
  const question = { topic: `steer of ${ref.film}`, text, options, strict: true };
  return { held, ...(await ask(db, ref.run, steer.key, question, filmWorkflowId(ref))) };
}

/** Holds the shots whose pictures are not yet ordered, and asks whether to change them. The others go on. */
export function steerFilm({ db }: Services, run: Run, step: number, text: string, by: string): Promise<string> {
  return db.transaction(async (tx) => {
    requireWithin(text.length, MOST_CHARACTERS, 'Characters in a direction for a film');
    const found = (await filmsOf(tx, run.chain)).find((each) => each.step === step);
    if (!found) throw new Refusal('conflict', 'The board is still being written. Steer the film once it has one.');
    const film = await lockFilm(tx, found.id);
    if (!film.approved) throw new Refusal('conflict', 'The board is under review. Give those words as your answer.');
    if (film.steer) throw new Refusal('conflict', 'The last steer has not been answered yet.');

    const direction = text
      .trim()
      .replace(ADDRESS, '')
      .replace(/[.\s]+$/, '');
    const steer = { key: randomUUID(), direction, by };
    const held = await holdShots(tx, film.id, steer);
    if (held === 0) {
      await releaseShots(tx, film.id);
      throw new Refusal('conflict', 'Every shot has been started. Once the film is finished, any can be remade.');
    }
    await putToPerson(tx, { run: run.id, step, film: film.id }, steer);
    return `Holding the ${count(held, 'shot')} not yet started, until the change is applied or turned down.`;
  });
}

/** Acts on the answer to a steer, if it has one, and lets the held shots go on. */
export function settleSteer(db: Db, ref: FilmRef): Promise<void> {
  return db.transaction(async (tx) => {
    const film = await lockFilm(tx, ref.film);
    const { steer } = film;
    if (!steer) return;
    const { held, answer } = await putToPerson(tx, ref, steer);
    if (!answer) return;
    await releaseShots(tx, film.id);
    if (answer.value !== 'apply') return;
    for (const row of held) {
      const shot = steered(row.shot, steer);
      await rewriteShot(tx, film.id, row.number, shot);
      for (const need of needsOfShot(film, shot, row.number).filter(isPicture)) await reorder(tx, film.id, need);
    }
    const shots = held.map(({ number }) => number);
    await record(tx, ref.run, 'film_steered', { step: ref.step, direction: steer.direction, by: steer.by, shots });
  });
}
