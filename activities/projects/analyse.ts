import { Context } from '@temporalio/activity';
import { withOnePrepared } from '../../adapters/import/prepare.ts';
import { reread } from '../../adapters/import/reread.ts';
import type { Heard } from '../../adapters/speech/model.ts';
import { type Checkpoints, transcribe } from '../../adapters/speech/transcribe.ts';
import { hashOf } from '../../domain/hash.ts';
import type { AnalysisRequest, Transcript } from '../../domain/projects/analysis.ts';
import type { Db } from '../../store/db.ts';
import { findAnalyses, findChunk, getAsset, saveAnalysis, saveChunk } from '../../store/projects/assets.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { getRun } from '../../store/runs/runs.ts';
import { retryThroughOutages } from '../retry-policy.ts';
import type { Services } from '../services.ts';
import { analyse } from './analysers.ts';
import { repairsReported } from './repairs.ts';

type AnalysisInput = ({ run: string } | { run?: undefined; workspace: string }) & { requests: AnalysisRequest[] };

const checkpointsFor = (db: Db, asset: string, run?: string): Checkpoints => ({
  find: (chunk) => findChunk(db, asset, chunk) as Promise<Heard | undefined>,
  // A speech server may have charged for it.
  save: async (chunk, heard) => void (await retryThroughOutages(() => saveChunk(db, asset, chunk, heard))),
  report: async (text) => void (run && (await reportProgress(db, run, 0, text))),
});

async function transcriptOf(db: Db, asset: string): Promise<Transcript | undefined> {
  const [stored] = await findAnalyses(db, [{ asset, kind: 'transcript' }]);
  return stored?.body as Transcript | undefined;
}

/** Each result is stored as it comes, and so is each chunk of a transcript, so a restart repeats at most one. */
export async function analyseMedia(services: Services, input: AnalysisInput): Promise<void> {
  const { db } = services;
  const { workspace } = input.run === undefined ? input : await getRun(db, input.run);
  for (const request of input.requests) {
    const asset = await reread(services, await getAsset(db, workspace, request.asset));
    if ((await findAnalyses(db, [request])).length) continue;
    const transcript = await transcriptOf(db, asset.id);
    const signal = Context.current().cancellationSignal;
    const onRepair = input.run === undefined ? undefined : repairsReported(db, input);
    const analysis = await withOnePrepared<unknown>(services, asset, { signal, onRepair }, (played) =>
      request.kind === 'transcript'
        ? transcribe(services, played, signal, checkpointsFor(db, asset.id, input.run))
        : analyse(services, played, request.kind, signal, transcript),
    );
    // Subtitles that were given in the meantime must be neither replaced, nor hidden by the words of the old ones.
    const usesWords = request.kind === 'transcript' || request.kind === 'alignment';
    if (usesWords && hashOf((await transcriptOf(db, asset.id)) ?? null) !== hashOf(transcript ?? null)) continue;
    await saveAnalysis(db, request, analysis);
  }
}
