import { z } from 'zod';
import type { Finding, Voice } from '../../adapters/providers/provider.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { cheapestTrialJob, trialJobOf } from '../../domain/purchases/trial.ts';
import type { EventData } from '../../domain/runs/events.ts';
import type { RunInputs } from '../../domain/runs/inputs.ts';
import { count } from '../../domain/words.ts';
import { openProject } from '../../store/projects/projects.ts';
import { brakesOn } from '../../store/purchases/ledger.ts';
import { eventsOf } from '../../store/runs/record.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { cancelRun, decide } from '../runs/decisions.ts';
import { waitForRun } from '../runs/runs.ts';
import { scriptFor } from '../runs/script.ts';
import { newRunId } from '../runs/start.ts';
import { credits, identifier, type RunView } from '../schemas.ts';
import { askWorker, launch } from '../workflows.ts';
import { requireOperatorOutsideDefault } from '../workspaces/operator.ts';
import { listModels } from './models.ts';
import { loadProvider, providerName } from './providers.ts';

const TRIAL_PROJECT = 'provider-checks';
const TRIAL_SECONDS = 600;

const checked = z.object({
  /** No finding is `wrong`. */
  ok: z.boolean(),
  findings: z.array(
    z.object({
      about: z.string(),
      model: z.string().optional(),
      verdict: z.enum(['ok', 'wrong', 'unknown']),
      detail: z.string(),
    }),
  ),
});

const summed = (findings: Finding[]) => ({ ok: findings.every(({ verdict }) => verdict !== 'wrong'), findings });

/** Why the workspace cannot buy from a provider, if it cannot. */
async function whyOff(caller: Caller, provider: string): Promise<string | undefined> {
  const { on, title, setting, takesKey } = (await loadProvider(caller, provider)).view;
  const own = takesKey ? `, or use \`greenlight provider connect ${provider}\`` : '';
  return on ? undefined : `${title} is off. Give the worker ${setting ?? 'its definition'}${own}.`;
}

export const checkProvider = defineOperation({
  summary: "Ask a provider, for free, whether the workspace's key, models and prices there are as Greenlight assumes.",
  role: 'admin',
  route: 'POST /providers/{provider}/check',
  rate: 'plans',
  input: z.strictObject({ provider: providerName }),
  output: checked.extend({
    /** What `buyTrialJob` can be given. Null if no model sells a job from words alone. */
    cheapest: z.object({ model: z.string(), credits: z.int() }).nullable(),
  }),
  async handle({ provider }, caller) {
    const off = await whyOff(caller, provider);
    const findings: Finding[] = off
      ? [{ about: 'key', verdict: 'wrong', detail: off }]
      : await askWorker(caller, 'checkProvider', { workspace: caller.workspace, provider });
    const models = await listModels.handle({}, caller);
    const job = cheapestTrialJob(models.filter((model) => model.provider === provider && !model.unavailable));
    return { ...summed(findings), cheapest: job ? { model: job.model, credits: job.credits } : null };
  },
});

export async function requireNoBrake({ db, workspace }: Caller): Promise<void> {
  if ((await brakesOn(db, workspace)).length > 0)
    throw new Refusal('refused', 'Spending is paused, so nothing was bought. `greenlight spend resume` lets it go on.');
}

export const checkPlanner = defineOperation({
  summary: "Ask the planner's server for its models. With `spend`, have it make one small plan, which costs tokens.",
  role: 'admin',
  route: 'POST /planner/check',
  rate: 'plans',
  input: z.strictObject({ spend: z.boolean().default(false) }),
  output: checked,
  async handle({ spend }, caller) {
    if (spend) {
      // Its tokens belong to no run, and so to no workspace's report.
      requireOperatorOutsideDefault(caller, "spend the planner's tokens on a check");
      await requireNoBrake(caller);
    }
    return summed(await askWorker(caller, 'checkPlanner', { spend }, spend ? TRIAL_SECONDS : undefined));
  },
});

/** Resolves to the run, once it has ended, needs a person or has had its time. */
async function runTrial(caller: Caller, step: { tool: string; input: Record<string, unknown> }, budget: number) {
  const { db, workspace, actor: by } = caller;
  const run = newRunId();
  const wait = () => waitForRun.handle({ run, seconds: TRIAL_SECONDS }, { ...caller, remote: undefined });
  const project = (await openProject(db, workspace, TRIAL_PROJECT, by)).id;
  const inputs: RunInputs = { by, mode: 'plan', budget, focus: { selection: [] }, refs: [], dropsReplies: true };
  const request = 'Buy a trial job, and drop its reply';
  await launch(caller, { id: run, workspace, project, request, inputs, metadata: {}, script: await scriptFor([step]) });

  /** Left open, it could buy its job long after the person who asked has gone. */
  async function giveUp({ endedAt }: RunView, reason: string): Promise<never> {
    if (!endedAt) await cancelRun.handle({ run }, caller);
    throw new Refusal('refused', `Nothing was bought. ${reason}`);
  }
  const card = await wait();
  if (card.status !== 'awaiting_approval' || !card.plan)
    return giveUp(card, card.plan?.blockers.join(' ') || card.failure?.reason || 'No worker planned the job.');
  const verdict = await decide.handle({ run, decision: 'approve', planHash: card.plan.hash, confirm: true }, caller);
  if (!verdict.accepted) return giveUp(card, verdict.reason);
  const after = await wait();
  // A question means that the request was sent and may have been billed. Only an approver's answer buys it again.
  return after.status === 'paused' && after.waiting && !after.question ? giveUp(after, after.waiting.action) : after;
}

function recoveryFinding({ job, found, expected }: EventData['reply_dropped']): Omit<Finding, 'about'> {
  if (found === job) return { verdict: 'ok', detail: `The reply was dropped, and job ${job} was found without it.` };
  if (found) return { verdict: 'wrong', detail: `The dropped reply named job ${job}, but job ${found} was found.` };
  const result = 'The reply was used after all; a real loss could be put to a person.';
  return expected
    ? { verdict: 'wrong', detail: `Job ${job} was not found without its reply. ${result}` }
    : { verdict: 'unknown', detail: `There is no way to find this job without its reply. ${result}` };
}

function deliveryFinding({ id, status, spent, failure, question, waiting }: RunView): Omit<Finding, 'about'> {
  if (status === 'completed') return { verdict: 'ok', detail: `The job was delivered, for ${count(spent, 'credit')}.` };
  const why = failure?.reason ?? question?.text ?? waiting?.action ?? `Its run is ${status}.`;
  return { verdict: 'wrong', detail: `The job was not delivered. ${why} See \`greenlight show ${id}\`.` };
}

export const buyTrialJob = defineOperation({
  summary:
    "Buy a model's smallest job in a run of its own, drop the reply, and see whether the job is found. It spends at most `budget`.",
  role: 'admin',
  route: 'POST /trial-jobs',
  rate: 'approvals',
  input: z.strictObject({ model: identifier, budget: credits.min(0) }),
  output: checked.extend({ run: z.string(), spent: z.int() }),
  async handle({ model: id, budget }, caller) {
    const modelNow = async () => (await listModels.handle({}, caller)).find((model) => model.id === id);
    const model = (await modelNow()) ?? refuse(`There is no model ${id}. \`greenlight models\` lists them.`);
    const { step } = trialJobOf(model) ?? refuse(`${id} sells no job from words alone.`);
    await requireNoBrake(caller);
    const run = await runTrial(caller, step, budget);

    const dropped = (await eventsOf(caller.db, run.id)).findLast((event) => event.type === 'reply_dropped');
    const findings: Finding[] = [{ about: 'model', model: id, ...deliveryFinding(run) }];
    if (dropped) findings.unshift({ about: 'history', model: id, ...recoveryFinding(dropped.data) });
    // Delivering it blocks a model that was billed above its price.
    const blocked = (await modelNow())?.unavailable;
    if (blocked) findings.push({ about: 'price', model: id, verdict: 'wrong', detail: blocked });
    return { ...summed(findings), run: run.id, spent: run.spent };
  },
});

export const listVoices = defineOperation({
  summary: 'The voices that the workspace can name at a provider.',
  role: 'editor',
  rate: 'plans',
  input: z.strictObject({ provider: providerName }),
  output: z.array(z.object({ id: z.string(), name: z.string(), description: z.string().optional() })),
  async handle({ provider }, caller) {
    const off = await whyOff(caller, provider);
    if (off) throw new Refusal('configuration', off);
    return askWorker<Voice[]>(caller, 'listVoices', { workspace: caller.workspace, provider });
  },
});
