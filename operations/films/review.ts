import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { type Piece, STAGES } from '../../domain/films/progress.ts';
import { planRedo, takeToChoose, usableTakes } from '../../domain/films/retakes.ts';
import { type Change, wordsFor } from '../../domain/films/stages.ts';
import { derivedId } from '../../domain/hash.ts';
import { personText } from '../../domain/runs/signals.ts';
import { boardOf, type Film } from '../../store/films/films.ts';
import { spareCredits, takesOf } from '../../store/films/takes.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { findVerdict } from '../../store/runs/record.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { answerQuestion } from '../runs/decisions.ts';
import { startRun } from '../runs/start.ts';
import { runOptions, startInput } from '../runs/start-input.ts';
import { viewRun } from '../runs/view.ts';
import { runView } from '../schemas.ts';
import { aboutFilm, ownFilm, stopOf } from './films.ts';

const aboutPiece = aboutFilm.extend({
  shot: z.int().min(0).describe('Its number on the board, or 0 for a reference still'),
  part: z
    .string()
    .regex(/^(still|end|clip|lipsync|style|(character|place)-[1-9]\d{0,2})$/, 'Expected a part as getFilm lists it')
    .optional()
    .describe("As getFilm lists it. Default: the shot's picture"),
  key: runOptions.shape.key.describe('A repeat with the same key changes nothing more, and gives the same run'),
});

/** Answers the question of the stop that a film is waiting at. `check` refuses what the film would. */
async function answerStop(
  caller: Caller,
  run: string,
  film: Film,
  reply: { option: number } | { text: string; id?: string },
  check: (stop: NonNullable<Awaited<ReturnType<typeof stopOf>>>) => unknown,
) {
  const stop = await stopOf(caller, run, film);
  if (!stop) throw new Refusal('conflict', 'The film is not waiting at a stop for review.');
  await check(stop);
  const verdict = await answerQuestion.handle({ run, questionId: stop.question, ...reply }, caller);
  if (!verdict.accepted && verdict.code !== 'pending') throw new Refusal('conflict', verdict.reason);
  return verdict.run;
}

/** What a change needs in each of a film's two states. */
interface ChangeRequest {
  change: Change;
  /** At a stop: refuses what the film would. */
  check(film: Film): Promise<unknown>;
  /** For a finished film, which changes by a run of its own that makes a new version. */
  version(): { request: string; tool: string; input: object };
}

async function changeFilm(
  caller: Caller,
  input: z.infer<typeof aboutPiece>,
  { change, check, version }: ChangeRequest,
) {
  const { run, key } = input;
  const film = await ownFilm(caller, input);
  const text = wordsFor(change);
  const id = key && derivedId('answer', key, film.id, text);
  // By now the film may be at its next stop, or finished, where the change would be bought again.
  if (id && (await findVerdict(caller.db, run, id))?.accepted) return viewRun(caller, run);
  if (!film.project) return answerStop(caller, run, film, { text, id }, () => check(film));

  const { request, tool, input: given } = version();
  const project = (await projectAt(caller.db, film.project)).name;
  const steps = [{ tool, input: { film: film.id, ...given } }];
  return startRun.handle(startInput.parse({ request, project, steps, key }), caller);
}

function pieceIn({ shot, part }: z.infer<typeof aboutPiece>): Pick<Change, 'shot' | 'part'> {
  const isReference = /^(style|character|place)/.test(part ?? '');
  if (isReference !== (shot === 0)) refuse('A reference still is shot 0, with its part, such as character-1.');
  return { shot, part: part as Piece['part'] | undefined };
}

export const continueFilm = defineOperation({
  summary: 'Let a film go on from the stop that it is waiting at.',
  role: 'editor',
  route: 'POST /runs/{run}/film/continue',
  rate: 'plans',
  input: aboutFilm.extend({
    stage: z.enum(STAGES).describe('The stop that was reviewed, so that a repeat never passes the next one'),
  }),
  output: runView,
  handle: async (input, caller) =>
    answerStop(caller, input.run, await ownFilm(caller, input), { option: 1 }, ({ stage }) => {
      if (stage !== input.stage) throw new Refusal('conflict', `The film is at its ${stage} stop, not ${input.stage}.`);
    }),
});

export const redoTake = defineOperation({
  summary:
    "Buy another take of a shot or a reference, and give the run to follow. At a stop it comes out of the film's budget; for a finished film it is a new run, with a card.",
  role: 'editor',
  route: 'POST /runs/{run}/film/takes',
  rate: 'plans',
  input: aboutPiece.extend({ notes: personText(500).optional().describe('What to do differently') }),
  output: runView,
  async handle(input, caller) {
    const { db } = caller;
    const change = { ...pieceIn(input), notes: input.notes?.trim() || undefined };
    const { shot, part, notes } = change;
    return changeFilm(caller, input, {
      change,
      async check(film) {
        const spare = Math.max(0, await spareCredits(db, film, input.run));
        planRedo(
          { brief: film.brief, board: await boardOf(db, film), takes: await takesOf(db, film.id), spare },
          change,
        );
      },
      version() {
        if (part) refuse('A finished film is remade a whole shot at a time. Leave out the part.');
        return { request: `Remake shot ${shot}`, tool: 'film.remake', input: { shot, notes } };
      },
    });
  },
});

export const chooseTake = defineOperation({
  summary:
    'Put another take of a shot or a reference in a film, for free, and give the run to follow. A finished film gets a new version.',
  role: 'editor',
  route: 'POST /runs/{run}/film/choice',
  rate: 'plans',
  input: aboutPiece.extend({ take: z.int().min(1).max(9999) }),
  output: runView,
  async handle(input, caller) {
    const change = { ...pieceIn(input), take: input.take };
    const { shot, take } = change;
    return changeFilm(caller, input, {
      change,
      check: async (film) => takeToChoose(usableTakes(await takesOf(caller.db, film.id, shot, shot)), change),
      version: () => ({ request: `Use take ${take} of shot ${shot}`, tool: 'film.take', input: change }),
    });
  },
});
