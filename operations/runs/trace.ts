import { z } from 'zod';
import { toAsset } from '../../store/projects/assets.ts';
import { jobFacts, jobsOf, relatedRun, runsUnder } from '../../store/runs/trace.ts';
import { defineOperation } from '../operation.ts';
import { toAssetView } from '../projects/library.ts';
import { aboutRun, assetView } from '../schemas.ts';
import { ownRun } from './view.ts';

export const listJobs = defineOperation({
  summary: "A run's purchases, with their models, times and results.",
  role: 'viewer',
  route: 'GET /runs/{run}/jobs',
  input: aboutRun.extend({ pieces: z.boolean().default(false).describe("Include each take of a film's shots.") }),
  output: z.array(
    jobFacts.extend({ piece: z.string(), model: z.string(), prompt: z.string(), asset: assetView.nullable() }),
  ),
  async handle({ run, pieces }, caller) {
    const jobs = await jobsOf(caller.db, (await ownRun(caller, run)).id, pieces);
    return jobs.map(({ order: { model, prompt }, asset, ...job }) => ({
      ...job,
      model,
      prompt,
      asset: asset && toAssetView(caller, toAsset(asset)),
    }));
  },
});

export const listChildRuns = defineOperation({
  summary: "The runs that make a run's rows, and its retry.",
  role: 'viewer',
  route: 'GET /runs/{run}/children',
  input: aboutRun,
  output: z.array(relatedRun),
  handle: async ({ run }, caller) => runsUnder(caller.db, (await ownRun(caller, run)).id),
});
