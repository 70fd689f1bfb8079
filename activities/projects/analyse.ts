import { Context } from '@temporalio/activity';
import { withOnePrepared } from '../../adapters/import/prepare.ts';
import { reread } from '../../adapters/import/reread.ts';
import type { AnalysisRequest, Transcript } from '../../domain/projects/analysis.ts';
import { findAnalyses, getAsset, saveAnalysis } from '../../store/projects/assets.ts';
import { getRun } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { analyse } from './analysers.ts';
import { repairsReported } from './repairs.ts';

/** Each result is stored as it comes, so a restart repeats at most one. */
export async function analyseMedia(
  services: Services,
  input: { run: string; requests: AnalysisRequest[] },
): Promise<void> {
  const { db } = services;
  const { workspace } = await getRun(db, input.run);
  for (const request of input.requests) {
    const asset = await reread(services, await getAsset(db, workspace, request.asset));
    if ((await findAnalyses(db, [request])).length) continue;
    const [stored] = await findAnalyses(db, [{ asset: asset.id, kind: 'transcript' }]);
    const transcript = stored?.body as Transcript | undefined;
    const signal = Context.current().cancellationSignal;
    const analysis = await withOnePrepared(
      services,
      asset,
      { signal, onRepair: repairsReported(db, input) },
      (played) => analyse(services, played, request.kind, signal, transcript),
    );
    await saveAnalysis(db, request, analysis);
  }
}
