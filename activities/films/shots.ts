import type { FilmRef, Stage } from '../../domain/films/progress.ts';
import { scopeOf } from '../../domain/films/stages.ts';
import { shotsOf, workableShots } from '../../store/films/films.ts';
import type { Services } from '../services.ts';
import { applySteerIfAnswered } from './steer.ts';

/** With this many shots waiting on a person, something is wrong with them all, and no more are started. */
const MAX_SHOTS_ASKING = 10;

/** The next shots to start. Shots that a steer has held are let go here, once the user has answered. */
export async function selectShots({ db }: Services, input: FilmRef & { open: number[]; limit: number; stage?: Stage }) {
  const { film, open, limit, stage } = input;
  const rows = stage === 'scene' ? await shotsOf(db, film) : [];
  const scope =
    stage &&
    scopeOf(
      stage,
      rows.map(({ shot }) => shot),
    );
  const look = () => workableShots(db, film, open, limit, scope);
  const first = await look();
  const needsRewrite = first.steered && (await applySteerIfAnswered(db, input)) === 'unwritten';
  const { ready, asking, finished } = first.steered ? await look() : first;
  return { ready: asking >= MAX_SHOTS_ASKING ? [] : ready, allDone: finished, needsRewrite };
}
