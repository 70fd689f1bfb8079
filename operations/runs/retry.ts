import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { scriptOf } from '../../domain/planning/plan.ts';
import type { NumberedStep } from '../../domain/planning/step.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { isMedia, isTemplate, itemsOf } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import { turnOf } from '../../store/conversations/conversations.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { findRun, type NewRun, type Run, resultsOf } from '../../store/runs/runs.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { aboutRun, runView } from '../schemas.ts';
import { launch } from '../workflows.ts';
import { newRunId } from './start.ts';
import { ownRun, viewRun } from './view.ts';

/** Starts a run that repeats `run`, in the same conversation. It waits for approval. */
async function launchSuccessor(run: Run, caller: Caller, changes: Partial<NewRun> & { id: string }): Promise<void> {
  const { workspace, project, request } = run;
  // Whatever let the first run through unasked does not cover this one.
  const { mandate: _mandate, rule: _rule, queued: _queued, ...kept } = run.inputs;
  const { metadata } = await viewRun(caller, run.id);
  const inputs = { ...kept, by: caller.actor, mode: 'plan' as const };
  await launch(caller, { workspace, project, request, metadata, inputs, ...changes }, await turnOf(caller.db, run.id));
}

async function retry(run: Run, caller: Caller): Promise<string> {
  // A run is retried once. Asking again finds that retry, or goes on from it if it stopped short too.
  const id = derivedId('run', 'retry of', run.id);
  const earlier = await findRun(caller.db, id);
  if (earlier) return hasEnded(earlier.status) && earlier.status !== 'completed' ? retry(earlier, caller) : id;

  const [plan] = run.plans;
  const script = plan && plan.blockers.length === 0 ? scriptOf(plan) : (run.script ?? undefined);
  await launchSuccessor(run, caller, { id, script, chain: run.chain, retryOf: run.id });
  if (await findRun(caller.db, id)) return id;
  throw new Refusal('conflict', 'Another batch is making this row now. Wait for that one to end.');
}

export const retryRun = defineOperation({
  summary: 'A new run of what a failed or cancelled one left undone. It reuses everything already bought.',
  role: 'editor',
  route: 'POST /runs/{run}/retry',
  rate: 'plans',
  input: aboutRun,
  output: runView,
  async handle(input, caller) {
    const run = await ownRun(caller, input.run);
    const stoppedShort =
      hasEnded(run.status) &&
      run.status !== 'completed' &&
      (run.script || run.status === 'failed' || run.status === 'cancelled');
    if (!stoppedShort)
      throw new Refusal('refused', `Only a failed or cancelled run can be retried; this one is ${run.status}.`);
    return viewRun(caller, await retry(run, caller));
  },
});

export const regenerateStep = defineOperation({
  summary: 'A new run that buys one step again, and puts the result wherever the old one was on the timeline.',
  role: 'editor',
  route: 'POST /runs/{run}/regenerate',
  rate: 'plans',
  input: aboutRun.extend({ step: z.int().min(1) }),
  output: runView,
  async handle(input, caller) {
    const run = await ownRun(caller, input.run);
    const [plan] = run.plans;
    const step = plan?.steps.find(({ number }) => number === input.step);
    const results = resultsOf(run);
    const old = results.get(input.step)?.asset;
    if (step?.effect.kind === 'film')
      throw new Refusal('refused', 'A film is remade a shot at a time. Ask `greenlight run` to "remake shot 2".');
    if (!plan || step?.effect.kind !== 'buy' || !old)
      throw new Refusal('refused', `Step ${input.step} of that run bought nothing.`);

    // The new run has no earlier steps, so it names what they made.
    const withAssets = (_key: string, value: { step?: number; by?: string }) =>
      value?.step && !value.by ? { asset: results.get(value.step)?.asset } : value;
    const { tool, words } = step;
    const steps: NumberedStep[] = [
      { number: 1, tool, words, why: 'A new take', input: JSON.parse(JSON.stringify(step.input), withAssets) },
    ];
    const { timeline } = await projectAt(caller.db, run.project);
    const ids = itemsOf(timeline).flatMap((item) => (isMedia(item) && item.asset === old ? item.id : []));
    if (ids.length) {
      const swap = { target: { by: 'ids', ids }, source: { step: 1 }, newTake: true };
      steps.push({ number: 2, tool: 'timeline.replace', words, why: 'The old take is on the timeline', input: swap });
    }
    for (const item of itemsOf(timeline).filter(isTemplate)) {
      const slots = Object.keys(item.media).flatMap((name) =>
        item.media[name] === old ? { name, value: { step: 1 } } : [],
      );
      const refill = { tool: 'timeline.editTemplate', input: { target: { by: 'ids', ids: [item.id] }, slots } };
      if (slots.length)
        steps.push({ ...refill, number: steps.length + 1, words, why: 'The old take is in a template' });
    }
    const id = newRunId();
    const request = `Regenerate step ${input.step} of ${quoted(run.request)}`;
    await launchSuccessor(run, caller, { id, request, script: { ...scriptOf(plan), steps } });
    return viewRun(caller, id);
  },
});
