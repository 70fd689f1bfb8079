import { Context } from '@temporalio/activity';
import { languageModel } from '../../adapters/llm/ask.ts';
import { directOnModel } from '../../adapters/llm/director.ts';
import { directScriptOnModel } from '../../adapters/llm/script-director.ts';
import { Refusal } from '../../domain/errors.ts';
import type { FilmBrief } from '../../domain/films/brief.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import type { FilmStep } from '../../domain/films/progress.ts';
import { boardForVersion } from '../../domain/films/reuse.ts';
import { acceptBoard } from '../../domain/films/review.ts';
import { isStoryboard } from '../../domain/films/storyboard.ts';
import { derivedId } from '../../domain/hash.ts';
import { detectInjection } from '../../domain/planning/prompt-injection.ts';
import { filmKey } from '../../domain/recipes/reuse.ts';
import { boardOf, findFilm, getFilm, insertFilm } from '../../store/films/films.ts';
import { filmFacts } from '../../store/films/finished.ts';
import { unfinishedFilmsOfRow } from '../../store/films/row-films.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { recordEvent, reportProgress } from '../../store/runs/record.ts';
import { getRun, type Run } from '../../store/runs/runs.ts';
import { relevantPassages } from '../../store/workspaces/knowledge.ts';
import type { Services } from '../services.ts';
import { sampleFrames } from './frames.ts';
import { recordUsage } from './usage.ts';

const MOST_PHOTOS_SHOWN = 8;

async function draftBoard(services: Services, run: Run, step: number, brief: FilmBrief) {
  const { db, env } = services;
  if (brief.from) {
    return {
      director: 'kept' as const,
      board: boardForVersion(await filmFacts(db, brief.from.film), brief),
    };
  }
  // A board that was written again would ask for other pictures than those that the row has paid for.
  const begun = (await unfinishedFilmsOfRow(db, run, step)).find((film) => filmKey(film.brief) === filmKey(brief));
  if (begun) {
    const film = await getFilm(db, begun.id);
    return { director: film.director, board: await boardOf(db, film) };
  }
  const offline = () => ({ director: 'offline' as const, board: acceptBoard(directOffline(brief), brief) });
  const model = languageModel(env);
  if (!model || isStoryboard(brief.script ?? '')) return offline();
  const direct = brief.script ? directScriptOnModel : directOnModel;

  const signal = Context.current().cancellationSignal;
  const photos = [];
  const shown = brief.own.slice(0, MOST_PHOTOS_SHOWN).map(({ id }) => id);
  for (const asset of await getAssets(db, run.workspace, shown)) {
    photos.push(`The file ${asset.id}:`, ...(await sampleFrames(services, asset, 1, signal)));
  }
  const passages = await relevantPassages(db, run.workspace, brief.about);
  const known = passages.flatMap(({ text }) =>
    detectInjection(text) ? [] : `From the workspace's documents: ${text}`,
  );
  let direction = await direct(model, brief, [...known, ...photos], signal);
  // A model that reads only text refuses a request with pictures in it.
  if (photos.length && direction.usage[0]?.calls === 0) direction = await direct(model, brief, known, signal);
  await recordUsage(db, { run: run.id, step }, direction);
  if (direction.board) return { director: 'model' as const, board: direction.board };
  return { ...offline(), remark: `${direction.problem} This board was written offline, from the request's own words.` };
}

/** Writes a step's board, once, and resolves to the film's id. */
export async function writeBoard(services: Services, input: FilmStep): Promise<string> {
  const { db } = services;
  const { step } = input;
  const run = await getRun(db, input.run);
  const { effect } = run.plans[0]?.steps.find(({ number }) => number === step) ?? {};
  if (effect?.kind !== 'film') throw new Refusal('conflict', `Step ${step} is not a film.`);
  const { brief } = effect;
  const id = derivedId('film', run.chain, step, brief);
  if (await findFilm(db, id)) return id;

  await reportProgress(db, run.id, step, 'Writing the board');
  const { board, director, remark = null } = { remark: undefined, ...(await draftBoard(services, run, step, brief)) };
  const film = { id, workspace: run.workspace, chain: run.chain, askedIn: run.project, step, brief, director, remark };
  await db.transaction(async (tx) => {
    if (await insertFilm(tx, film, board)) await recordEvent(tx, run.id, 'board', { step, director, remark, board });
  });
  return id;
}
