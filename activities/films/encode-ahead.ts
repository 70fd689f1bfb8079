import { Context } from '@temporalio/activity';
import { withPrepared } from '../../adapters/import/prepare.ts';
import type { Footage } from '../../domain/films/layout.ts';
import type { FilmRef } from '../../domain/films/progress.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import { claimEncoding, closeShots, type Film, getFilm, shotsOf } from '../../store/films/films.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { encodeAhead } from '../render/render.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';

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

  const timeline = await layOut(db, film, withFirstSkipped(await footageOf(db, film, rows)));
  const assets = await findAssets(db, film.workspace, assetIdsOf(timeline));
  const { cancellationSignal: signal, log } = Context.current();
  await withPrepared(services, assets.values(), { signal }, (played) =>
    encodeAhead(services, { timeline, assets: played, signal }),
  ).catch((error) => {
    // It is only a head start: the final render meets the same fault, and reports it.
    signal.throwIfAborted();
    log.warn('A shot could not be encoded ahead', { number, reason: String(error) });
  });
}

/** Marks a shot as made, and encodes it now, so that the film's final render finds it in the cache. */
export async function finishShot(services: Services, ref: FilmRef & { shot: number }): Promise<void> {
  const { db } = services;
  const film = await getFilm(db, ref.film);
  const { made, total } = await closeShots(db, film.id, [ref.shot], 'made');
  await reportProgress(db, ref.run, ref.step, `Shot ${ref.shot} is made (${made} of ${total})`);
  if (film.brief.from?.remake) return;
  for (const number of [ref.shot, ref.shot + 1]) await encodeShot(services, film, number);
}
