import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { languageModel } from '../../adapters/llm/ask.ts';
import { proposeWithModel } from '../../adapters/llm/planner.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { parseEnv } from '../../stack/env.ts';
import { lookUpIn, play, transcriptIn } from '../support/rehearsal.ts';
import { casesIn, type Planner, score } from './score.ts';

const { values, positionals } = parseArgs({ options: { show: { type: 'boolean' } }, allowPositionals: true });
const everySet = readdirSync(new URL('cases', import.meta.url)).map((file) => file.replace('.json', ''));

const planners: Record<string, Planner> = { offline: proposeOffline };
const model = languageModel(parseEnv());
if (model) {
  planners[model.name] = async (context) => {
    const problemsIn = async (steps) =>
      play(steps, context).problems.map(({ step, refusal }) => `Step ${step.number}: ${refusal.message}`);
    const { proposal } = await proposeWithModel(model, {
      context,
      knowledge: [],
      problemsIn,
      transcript: transcriptIn(context),
      lookUp: lookUpIn(context),
    });
    // The offline planner's work must not count as the model's.
    return proposal.planner === 'model'
      ? proposal
      : {
          ...proposal,
          question: undefined,
          options: [],
          blockers: (proposal.notes ?? []).map((text) => ({ code: 'unsupported', text })),
        };
  };
}

const rows = [];
for (const [planner, propose] of Object.entries(planners)) {
  for (const set of positionals.length ? positionals : everySet) {
    const cases = casesIn(set);
    const tally = { right: 0, miss: 0, wrong: 0 };
    for (const each of cases) {
      const { verdict, got } = await score(each, propose);
      tally[verdict]++;
      if (values.show && verdict !== 'right')
        console.log(`${verdict}: ${each.request}\n  expected ${JSON.stringify(each.expect)}\n  got ${got}`);
    }
    rows.push({
      planner,
      set,
      cases: cases.length,
      ...tally,
      '% right': Number(((100 * tally.right) / cases.length).toFixed(1)),
    });
  }
}
console.table(rows);
