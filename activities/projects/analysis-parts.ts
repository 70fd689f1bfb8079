// The faces and words of a long recording are found in chunks, which are stored as they come and may be found anywhere.
import { Context } from '@temporalio/activity';
import { faceChunks, findFaces } from '../../adapters/ffmpeg/faces.ts';
import { type PrepareOptions, withOnePrepared } from '../../adapters/import/prepare.ts';
import { type Checkpoints, hearChunks, speechChunks } from '../../adapters/speech/transcribe.ts';
import { hashOf } from '../../domain/hash.ts';
import { MAX_PARTS, type MaySpread, type Part, type PartInput, type Parts } from '../../domain/parts.ts';
import type { AnalysisRequest, FaceSample, Pauses } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import type { Range } from '../../domain/time.ts';
import type { Db } from '../../store/db.ts';
import { findAnalyses, findChunk, getAsset, saveAnalysis, saveChunk } from '../../store/projects/assets.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { liveMediaWorkers } from '../../store/workers.ts';
import { roomFor } from '../render/spread.ts';
import { retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { analyse } from './analysers.ts';

const storedPauses = async (db: Db, asset: string) =>
  (await findAnalyses(db, [{ asset, kind: 'pauses' }]))[0]?.body as Pauses | undefined;

export const checkpointsFor = async (db: Db, asset: string, run?: string): Promise<Checkpoints> => ({
  find: (chunk) => findChunk(db, asset, 'transcript', chunk) as ReturnType<Checkpoints['find']>,
  // A speech server may have charged for it.
  save: async (chunk, heard) =>
    void (await retryThroughOutages(() => saveChunk(db, asset, 'transcript', chunk, heard))),
  report: async (text) => void (run && (await reportProgress(db, run, 0, text))),
  pauses: await storedPauses(db, asset),
});

async function facesIn(services: Services, asset: Asset, chunk: Range, signal?: AbortSignal): Promise<FaceSample[]> {
  const stored = (await findChunk(services.db, asset.id, 'faces', chunk)) as FaceSample[] | undefined;
  const samples = stored ?? (await findFaces(services, asset, signal, chunk));
  if (!stored) await saveChunk(services.db, asset.id, 'faces', chunk, samples);
  return samples;
}

export async function facesOf(services: Services, asset: Asset, signal?: AbortSignal) {
  const chunks = [];
  for (const chunk of faceChunks(asset)) chunks.push(await facesIn(services, asset, chunk, signal));
  return { samples: chunks.flat() };
}

/** Chunks of speech end in pauses, which are stored so that every worker divides the recording alike. */
async function chunksOfSpeech(services: Services, asset: Asset, options: PrepareOptions): Promise<Range[]> {
  const whole = [{ start: 0, end: asset.duration }];
  if (!asset.sound || speechChunks(asset, { sound: whole, signal: whole }).length < 2) return [];
  return withOnePrepared(services, asset, options, async (played) => {
    const stored = await storedPauses(services.db, asset.id);
    const pauses = stored ?? (await analyse(services, played, 'pauses', options.signal));
    if (!stored) await saveAnalysis(services.db, { asset: asset.id, kind: 'pauses' }, pauses);
    return speechChunks(played, pauses);
  });
}

/** A speech model takes all of a worker's cores, so each worker hears one chunk at a time. */
const roomForSpeech = async ({ db }: Services) => Math.max(1, (await liveMediaWorkers(db)).workers);

const CHUNKED = {
  faces: {
    activity: 'findFacesIn',
    room: roomFor,
    chunksOf: (services: Services, asset: Asset, options: PrepareOptions) =>
      withOnePrepared(services, asset, options, async (played) => (played.picture ? faceChunks(played) : [])),
  },
  transcript: { activity: 'transcribeChunk', room: roomForSpeech, chunksOf: chunksOfSpeech },
} as const;

/** The chunks of long recordings that are still to be analysed, of one kind at a time. */
export async function partsOfAnalyses(
  services: Services,
  { spread, workspace, run, requests }: MaySpread & { workspace: string; run?: string; requests: AnalysisRequest[] },
  options: PrepareOptions,
): Promise<Parts | undefined> {
  const { db } = services;
  for (const kind of ['faces', 'transcript'] as const) {
    const { activity, room, chunksOf } = CHUNKED[kind];
    const wanted = requests.filter((request) => request.kind === kind);
    const atOnce = spread && wanted.length > 0 ? await room(services) : 1;
    const parts: Part[] = [];
    for (const request of atOnce > 1 ? wanted : []) {
      if ((await findAnalyses(db, [request])).length) continue;
      const chunks = await chunksOf(services, await getAsset(db, workspace, request.asset), options);
      for (const chunk of chunks.length > 1 ? chunks : [])
        if (!(await findChunk(db, request.asset, kind, chunk))) parts.push({ activity, of: request.asset, ...chunk });
    }
    const key = hashOf(parts);
    if (parts.length > 1 && key !== spread?.key)
      return { parts: parts.slice(0, MAX_PARTS), key, workspace, run, atOnce };
  }
}

async function onChunk(
  services: Services,
  { workspace, of, start, end }: PartInput,
  work: (asset: Asset, chunk: Range, signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const signal = Context.current().cancellationSignal;
  const asset = await getAsset(services.db, workspace, of);
  await withOnePrepared(services, asset, { signal }, (played) => work(played, { start, end }, signal));
}

export async function findFacesIn(services: Services, part: PartInput): Promise<number> {
  await onChunk(services, part, (asset, chunk, signal) => facesIn(services, asset, chunk, signal));
  return roomFor(services);
}

export async function transcribeChunk(services: Services, part: PartInput): Promise<number> {
  const checkpoints = await checkpointsFor(services.db, part.of, part.run);
  await onChunk(services, part, (asset, chunk, signal) =>
    hearChunks(services, asset, () => [chunk], signal, checkpoints),
  );
  return roomForSpeech(services);
}
