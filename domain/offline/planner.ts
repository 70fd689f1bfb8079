import type { Proposal, ProposedStep } from '../plan/plan.ts';
import { TOOLS } from '../tools/table.ts';
import { quoted } from '../words.ts';
import type { PlanningContext } from './phrase.ts';
import { ClauseReader } from './reader.ts';
import { tokenise } from './tokens.ts';

export function proposeOffline(context: PlanningContext): Proposal {
  const { request } = context;
  const hearing = { ...context, step: 1 };
  const reader = new ClauseReader(request, tokenise(request), hearing);
  const [best] = [...TOOLS.values()]
    .flatMap((tool) =>
      tool.phrases.flatMap((each) =>
        reader.whole(each).map(({ value, doubt }) => ({ tool, doubt, meaning: each.read(value, hearing) })),
      ),
    )
    .filter(({ meaning }) => meaning)
    .sort((a, b) => a.doubt - b.doubt);
  const calls = !best
    ? []
    : Array.isArray(best.meaning)
      ? best.meaning
      : [{ tool: best.tool.name, input: best.meaning }];
  const steps: ProposedStep[] = calls.map((call) => ({ ...call, why: 'You asked for it.', words: request }));
  const blockers = best ? [] : [`${quoted(request)} was not understood.`];
  return { planner: 'offline', options: [{ steps }], blockers, flags: [] };
}
