import { Context } from '@temporalio/activity';
import { withPrepared } from '../../adapters/import/prepare.ts';
import { FILM_LUFS } from '../../domain/films/brief.ts';
import type { Footage } from '../../domain/films/layout.ts';
import { type FilmRef, WHOLE_FILM } from '../../domain/films/progress.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import { claimEncoding, closeShots, type Film, findFilm, getFilm, shotsOf } from '../../store/films/films.ts';
import { partsToMake } from '../../store/films/takes.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { encodeAhead, mixAhead } from '../render/render.ts';
import { writingShared } from '../render/spread.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';
import { cacheOwnerOf } from './render.ts';

/** The renderer may join a shorter shot to the next, so encoding either alone could be wasted. */
const LEAST_SECONDS_TO_ENCODE = 5;

/**
 * Arranges two shots so that only the second is encoded; the first is there for the dissolve out of it. The renderer
 * skips a segment that needs a missing picture, so the first is made to dissolve in from a shot that has none.
 */
function withFirstSkipped(footage: Footage[]): Footage[] {
  const [before, last] = footage;
  if (!before || !last) return footage;
  return [
    { number: 0, shot: before.shot },
    { ...before, shot: { ...before.shot, transition: 'dissolve', continues: false } },
    last,
  ];
}

/** Encodes a shot into the render cache, if it is made, and so is the shot that it dissolves from. */
async function encodeShot(services: Services, film: Film, number: number): Promise<void> {
  const { db } = services;
  const pair = await shotsOf(db, film.id, number - 1, number);
  const row = pair.find((each) => each.number === number);
  const rows = pair.slice(row?.shot.transition === 'dissolve' ? 0 : -1);
  if (!row || rows.some(({ state }) => state !== 'made')) return;
  if (pair.some(({ shot }) => shot.seconds < LEAST_SECONDS_TO_ENCODE)) return;
  if (!(await claimEncoding(db, film.id, number))) return;

  await renderAhead(services, film, withFirstSkipped(await footageOf(db, film, rows)), encodeAhead);
}

async function renderAhead(
  services: Services,
  film: Film,
  footage: Footage[],
  render: typeof mixAhead | typeof encodeAhead,
) {
  const timeline = await layOut(services.db, film, footage);
  const assets = await findAssets(services.db, film.workspace, assetIdsOf(timeline));
  const { cancellationSignal: signal, log } = Context.current();
  const job = { timeline, signal, loudness: FILM_LUFS };
  await withPrepared<unknown>(services, assets.values(), { signal }, (played) =>
    render(services, { ...job, assets: played }),
  ).catch((error) => {
    // It is only a head start: the final render meets the same fault, and reports it.
    signal.throwIfAborted();
    log.warn('Part of a film could not be encoded ahead', { reason: String(error) });
  });
}

/** Mixes the film's sound while its last shots are still being encoded, unless its music or ambience is still to come. */
async function mixSound(services: Services, film: Film): Promise<void> {
  const { db } = services;
  if ((await partsToMake(db, film.id, WHOLE_FILM)).length > 0) return;
  const rows = (await shotsOf(db, film.id)).filter(({ state }) => state === 'made');
  await renderAhead(services, film, await footageOf(db, film, rows), mixAhead);
}

/** Marks a shot as made, and encodes it now, so that the film's final render finds it in the shared cache. */
export async function finishShot(services: Services, ref: FilmRef & { shot: number }): Promise<void> {
  const { db } = services;
  const film = await getFilm(db, ref.film);
  // Before a stop at the keyframes, only its frames are made.
  if (film.brief.stops && (await partsToMake(db, film.id, ref.shot)).length > 0) return;
  const { made, total } = await closeShots(db, film.id, [ref.shot], 'made');
  await reportProgress(db, ref.run, ref.step, `Shot ${ref.shot} is made (${made} of ${total})`);
  // A new version of a film at the same tier has few new shots, and may have edits.
  const { from } = film.brief;
  if (from && (await findFilm(db, from.film))?.brief.tier === film.brief.tier) return;
  const sharing = writingShared(services, await cacheOwnerOf(services, ref.run));
  const work = [ref.shot, ref.shot + 1].map((number) => encodeShot(sharing, film, number));
  if (made === total) work.push(mixSound(sharing, film));
  // Each has to have stopped its ffmpeg before a cancel is reported.
  await Promise.allSettled(work);
  await Promise.all(work);
}
