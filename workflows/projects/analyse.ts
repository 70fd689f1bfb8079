import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import { media } from '../activities.ts';
import { inChild, runParts, spreading } from '../parts.ts';

/** Analyses media outside any run. As a workflow it survives crashes, and runs where the speech model is. */
export async function analyseAssets(input: { workspace: string; requests: AnalysisRequest[] }): Promise<void> {
  await spreading((spread) => media().analyseMedia({ ...input, ...spread }), runParts);
}

/** The same, as part of a run's workflow. */
export const analyseForRun = (run: string, requests: AnalysisRequest[]) =>
  spreading((spread) => media().analyseMedia({ run, requests, ...spread }), inChild('analysis'));
