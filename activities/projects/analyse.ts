import { Context } from '@temporalio/activity';
import { withOnePrepared } from '../../adapters/import/prepare.ts';
import { reread } from '../../adapters/import/reread.ts';
import { transcribe } from '../../adapters/speech/transcribe.ts';
import { hashOf } from '../../domain/hash.ts';
import type { MaySpread, Parts } from '../../domain/parts.ts';
import type { AnalysisRequest, Highlights, Transcript } from '../../domain/projects/analysis.ts';
import type { Db } from '../../store/db.ts';
import { findAnalyses, getAsset, saveAnalysis } from '../../store/projects/assets.ts';
import { getRun } from '../../store/runs/runs.ts';
import { recordTokens } from '../../store/workspaces/reports.ts';
import type { Services } from '../services.ts';
import { analyse } from './analysers.ts';
import { checkpointsFor, facesOf, partsOfAnalyses } from './analysis-parts.ts';
import { repairsReported } from './repairs.ts';

type AnalysisInput = ({ run: string } | { run?: undefined; workspace: string }) & { requests: AnalysisRequest[] };

async function transcriptOf(db: Db, asset: string): Promise<Transcript | undefined> {
  const [stored] = await findAnalyses(db, [{ asset, kind: 'transcript' }]);
  return stored?.body as Transcript | undefined;
}

/** Each result is stored as it comes, and so is each chunk of a long one, so a restart repeats at most one. */
export async function analyseMedia(services: Services, input: AnalysisInput & MaySpread): Promise<Parts | undefined> {
  const { db } = services;
  const { workspace } = input.run === undefined ? input : await getRun(db, input.run);
  const signal = Context.current().cancellationSignal;
  const onRepair = input.run === undefined ? undefined : repairsReported(db, input);
  const parts = await partsOfAnalyses(services, { ...input, workspace }, { signal, onRepair });
  if (parts) return parts;

  for (const request of input.requests) {
    const asset = await reread(services, await getAsset(db, workspace, request.asset));
    if ((await findAnalyses(db, [request])).length) continue;
    const transcript = await transcriptOf(db, asset.id);
    const analysis = await withOnePrepared<unknown>(services, asset, { signal, onRepair }, async (played) => {
      if (request.kind === 'faces') return facesOf(services, played, signal);
      if (request.kind !== 'transcript') return analyse(services, played, request.kind, signal, transcript);
      return transcribe(services, played, signal, await checkpointsFor(db, asset.id, input.run));
    });
    for (const used of request.kind === 'highlights' ? (analysis as Highlights).usage : [])
      await recordTokens(db, workspace, { ...used, role: 'ranker' });
    // Subtitles that were given in the meantime must be neither replaced, nor hidden by the words of the old ones.
    const usesWords = request.kind === 'transcript' || request.kind === 'alignment';
    if (usesWords && hashOf((await transcriptOf(db, asset.id)) ?? null) !== hashOf(transcript ?? null)) continue;
    await saveAnalysis(db, request, analysis);
  }
}
