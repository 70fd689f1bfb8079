import { Context } from '@temporalio/activity';
import { z } from 'zod';
import { askModel, type LanguageModel, languageModel } from '../../adapters/llm/ask.ts';
import { Refusal } from '../../domain/errors.ts';
import { isPicturePiece, type PlannedPiece, pieceKey } from '../../domain/films/pieces.ts';
import type { TakeRef } from '../../domain/films/progress.ts';
import { referencesFor } from '../../domain/films/references.ts';
import { PASS_MARK, type TakeVerdict } from '../../domain/films/takes.ts';
import type { PurchaseResult } from '../../domain/purchases/status.ts';
import type { Db } from '../../store/db.ts';
import { getFilm } from '../../store/films/films.ts';
import { keptTakesOf } from '../../store/films/takes.ts';
import { getAsset } from '../../store/projects/assets.ts';
import { recordEvent } from '../../store/runs/record.ts';
import { getRun, isActive } from '../../store/runs/runs.ts';
import { checkMedia } from '../render/check-media.ts';
import type { Services } from '../services.ts';
import { sampleFrames } from './frames.ts';
import { getTake, judgeTake, takesOfPiece } from './takes.ts';

type BoughtTake = TakeRef & { asset: string };

const SAMPLED_FRAMES = 3;

const INSTRUCTIONS = `You are a film's critic. You are shown one take, as a still or as frames in order, and what was asked for.
Score it from 0 to 10 on whether it shows what was asked, and is free of faults such as warped faces or hands, stray text, and things that change between frames.
Compare it with each reference picture: a character with another face or other clothes, another place, or a clip that does
not start or end on its given frame cannot be used. ${PASS_MARK} or more means that it can be used.
In "notes", say in one sentence what a retake should do differently, as an instruction to the picture model.`;

export const opinion = z.object({ score: z.number().min(0).max(10), notes: z.string().max(500) });

function criticModel(env: Services['env']): LanguageModel | undefined {
  const name = env.GREENLIGHT_CRITIC_MODEL;
  return name === 'off' ? undefined : languageModel(env, { model: name });
}

const recordVerdict = (db: Db, ref: TakeRef, asset: string | null, verdict: TakeVerdict): Promise<void> =>
  db.transaction((tx) => judgeTake(tx, ref, asset, verdict));

async function load({ db }: Services, ref: BoughtTake) {
  const [film, take] = await Promise.all([getFilm(db, ref.film), getTake(db, ref)]);
  const asset = await getAsset(db, film.workspace, ref.asset);
  return { film, take, asset, signal: Context.current().cancellationSignal };
}

/** A draft is made here from the board's own words, and a second take would be no different. */
export const acceptDraft = ({ db }: Services, ref: BoughtTake): Promise<void> =>
  recordVerdict(db, ref, ref.asset, { problems: [] });

/** The output checks, which every bought take gets. A picture that passes is left for the vision critic, if there is one. */
export async function checkTake(services: Services, ref: BoughtTake): Promise<'done' | 'needsScore'> {
  const { take, asset, signal } = await load(services, ref);
  if (take.state !== 'open') return 'done';
  const path = await services.storage.pathOf(asset.file);
  const problems = await checkMedia(services, { ...asset, path }, { kind: asset.kind }, signal);
  const scored = isPicturePiece(ref) && criticModel(services.env);
  if (scored && problems.length === 0) return 'needsScore';
  await recordVerdict(services.db, ref, asset.id, { problems });
  return 'done';
}

/** A clip is made from frames alone, and has to match what its first frame was drawn from too. */
async function needsBehind(db: Db, ref: TakeRef, need: PlannedPiece): Promise<PlannedPiece[]> {
  const [still] = ref.part === 'clip' ? await takesOfPiece(db, { ...ref, part: 'still' }) : [];
  return still?.need ? [need, still.need] : [need];
}

/** A critic that cannot be reached gives no score, and the take stands: nothing is bought again on a guess. */
export async function scoreTake(services: Services, ref: BoughtTake): Promise<void> {
  const { db, env } = services;
  const { film, take, asset, signal } = await load(services, ref);
  const model = criticModel(env);
  if (take.state !== 'open') return;
  if (!model) return recordVerdict(db, ref, asset.id, { problems: [] });

  const references = referencesFor(film.head, await needsBehind(db, ref, take.need));
  const kept = await keptTakesOf(db, film.id, ref.shot, ref.shot + 1);
  const shown = references.map(async ({ label, source }) => {
    const id = typeof source === 'string' ? source : kept.find((each) => pieceKey(each) === pieceKey(source))?.asset;
    return id
      ? [`${label}:`, ...(await sampleFrames(services, await getAsset(db, film.workspace, id), 1, signal))]
      : [];
  });
  const content = [
    `Asked for: ${take.need.order.prompt}`,
    ...(await Promise.all(shown)).flat(),
    'The take:',
    ...(await sampleFrames(services, asset, SAMPLED_FRAMES, signal)),
  ];
  const reply = await askModel(model, {
    name: 'critique',
    schema: opinion,
    instructions: INSTRUCTIONS,
    content,
    signal,
  });
  await recordEvent(db, ref.run, 'model_called', { step: ref.step, role: 'critic', ...reply.usage });
  await recordVerdict(db, ref, asset.id, {
    problems: [],
    ...(reply.value ?? { notes: `Not scored. ${reply.failure.reason}` }),
  });
}

/**
 * A take that was not delivered. A fault that would meet every other shot too stops the film instead, and leaves
 * the take open for a retry.
 */
export async function recordFailedTake(
  { db }: Services,
  input: TakeRef & { result: Exclude<PurchaseResult, { state: 'bought' }> },
) {
  const { result } = input;
  if (result.state === 'skipped') return recordVerdict(db, input, null, { problems: [], skipped: true });
  const { fault } = result;
  if (fault.cause === 'configuration' || fault.cause === 'credits') throw new Refusal(fault.cause, fault.reason);
  if (!isActive(await getRun(db, input.run))) throw new Refusal('conflict', fault.reason);
  await recordVerdict(db, input, null, { problems: [], fault });
}
