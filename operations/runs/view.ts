import { type Plan, publicPlan, type Step } from '../../domain/planning/plan.ts';
import { addCosts } from '../../domain/purchases/models.ts';
import { isPictureFormat } from '../../domain/render/formats.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { toSeconds } from '../../domain/time.ts';
import { count, shellWord } from '../../domain/words.ts';
import { postsOf } from '../../store/publishing/posts.ts';
import { failoversOf } from '../../store/purchases/failover.ts';
import { findRun, noSuchRun, type Run } from '../../store/runs/runs.ts';
import { type RunSummary, summaryOf } from '../../store/runs/summaries.ts';
import { runAheadOfRows } from '../../store/runs/waits.ts';
import { erasedProjectOf } from '../../store/workspaces/erasure.ts';
import type { Caller } from '../operation.ts';
import { toPostOrderView, toPostView, waitingForPost } from '../publishing/post-view.ts';
import type { PlanView, RunView } from '../schemas.ts';

/** A run of the caller's workspace. Another workspace's is refused as if it did not exist. */
export async function ownRun({ db, workspace }: Caller, id: string): Promise<Run> {
  const run = await findRun(db, id);
  if (run?.workspace !== workspace || run.project === erasedProjectOf(workspace)) throw noSuchRun(id);
  return run;
}

export async function viewRun(caller: Caller, id: string): Promise<RunView> {
  const summary = await summaryOf(caller.db, caller.workspace, id);
  if (!summary) throw noSuchRun(id);
  return toRunView(caller, summary);
}

export async function toRunView({ db, storage }: Caller, run: RunSummary): Promise<RunView> {
  const { id, project, request, status, spent, held, metadata, question } = run;
  // While it is being planned again, the earlier plans are out of date.
  const [plan, ...alternatives] =
    status === 'planning' || status === 'asking' ? [] : run.plans.map((each) => toPlanView(each, run));
  const posts = run.plans[0]?.steps.some(({ risk }) => risk === 'publishes') ? await postsOf(db, id) : [];
  const files = [...run.outputs, ...posts.map(({ asset }) => ({ ...asset, asset: asset.id }))];
  const outputs = [...new Map(files.map((output) => [output.asset, output])).values()];
  return {
    id,
    project,
    request,
    status,
    spent,
    held,
    metadata,
    budgetLeft: run.ceiling - spent,
    createdAt: run.createdAt.toISOString(),
    endedAt: run.endedAt?.toISOString() ?? null,
    retryOf: run.retryOf,
    parent: run.parent,
    schedule: run.schedule,
    rule: run.rule,
    waiting:
      waitingOf(run) ?? waitingForPost(id, posts) ?? (await waitingForOtherBatch(db, run)) ?? waitingForWorker(run),
    question: question && {
      id: question.id,
      text: question.text,
      strict: Boolean(question.strict),
      ...(question.stop && { stop: question.stop }),
      options: question.options.map(({ label }) => ({ label })),
    },
    plan: plan ?? null,
    alternatives,
    funds:
      status === 'awaiting_approval'
        ? { available: run.available, monthLeft: run.monthLeft, paused: run.meetsBrake }
        : null,
    progress: run.progress,
    failure: run.failure,
    revisions: run.revisions,
    projects: run.projects,
    failovers: run.plans[0]?.steps.some(mayFailOver) ? await failoversOf(db, id) : [],
    answers: run.outcomes.flatMap(({ result }) => result.answer ?? []),
    outputs: outputs.map(({ asset, name, file }) => ({ path: storage.addressOf(file), asset, name })),
    posts: posts.map(toPostView),
    suggestions: suggestionsFor(run),
  };
}

/** Saves most runs a query. */
function mayFailOver({ effect }: Step): boolean {
  if (effect.kind === 'recipe') return effect.priced.models.length > 1;
  return Boolean(effect.kind === 'buy' ? effect.order.fallbacks : effect.kind === 'film' && effect.brief.fallbacks);
}

export function dollarsOf({ steps }: Plan): PlanView['dollars'] {
  const { low, expected, high } = addCosts(steps.filter((step) => step.paid).map((step) => step.cost));
  return { low: low / 100, expected: expected / 100, high: high / 100 };
}

function toPlanView(plan: Plan, run: RunSummary): PlanView {
  const { hash, label, summary, planner, changes, cost, notes, flags, confirmations, blockers } = publicPlan(plan);
  const current = plan.steps.find((step) => !run.outcomes.some(({ number }) => number === step.number));
  return {
    hash,
    label,
    summary,
    planner,
    changes,
    cost,
    notes,
    flags,
    confirmations,
    blockers,
    stills: (plan.stills ?? []).map(({ row }) => ({ row })),
    blockerCodes: plan.blockers.map(({ code }) => code),
    steps: plan.steps.map((step) => toStepView(step, run, step === current)),
    dollars: dollarsOf(plan),
    seconds: { before: toSeconds(plan.duration.before), after: toSeconds(plan.duration.after) },
  };
}

function statusOfStep(step: number, run: RunSummary, current: boolean): PlanView['steps'][number]['status'] {
  const outcome = run.outcomes.find(({ number }) => number === step);
  if (outcome) return outcome.status;
  if (run.failure?.step === step) return 'failed';
  const spending = run.spending.find((each) => each.step === step);
  if (hasEnded(run.status)) return spending || (current && run.wasInterrupted) ? 'stopped' : 'not_run';
  return (run.status === 'running' || run.status === 'paused') && (current || spending?.open) ? 'running' : 'pending';
}

function toStepView(step: Step, run: RunSummary, current: boolean): PlanView['steps'][number] {
  const spent = run.spending.find((each) => each.step === step.number)?.spent ?? 0;
  return { ...toPendingStepView(step), status: statusOfStep(step.number, run, current), spent };
}

export function toPendingStepView(step: Step): PlanView['steps'][number] {
  const { number, tool, why, words, risk, chained, cost, effect, range } = step;
  const order = effect.kind === 'buy' ? effect.order : null;
  return {
    number,
    tool,
    why,
    words,
    risk,
    chained,
    cost,
    status: 'pending',
    credits: cost.expected,
    spent: 0,
    change: effect.change,
    range: range && { start: toSeconds(range.start), end: toSeconds(range.end) },
    post: effect.kind === 'publish' ? toPostOrderView(effect.order) : null,
    purchase: order && {
      model: order.model,
      fallbacks: order.fallbacks ?? [],
      draft: !step.paid && !step.free,
      seconds: order.seconds,
      width: order.width,
      height: order.height,
    },
  };
}

function waitingOf(run: RunSummary): RunView['waiting'] {
  const { id, status, question, wait } = run;
  const waiting = (reason: NonNullable<RunView['waiting']>['reason'], since: Date | string, action: string) => ({
    reason,
    since: new Date(since).toISOString(),
    action,
  });
  if (run.endedAt) return null;
  if (question) return waiting('person', question.since, `Answer it: greenlight answer ${id} "TEXT or option number"`);
  if (status === 'awaiting_approval') {
    const confirm = run.plans[0]?.confirmations.length ? ' --confirm' : '';
    return waiting('person', run.since, `Approve it: greenlight approve ${id}${confirm}`);
  }
  if (wait?.reason === 'turn')
    return waiting('turn', wait.since, `It is queued behind ${wait.key}, and is planned when that ends.`);
  if (wait) {
    const reason = wait.reason === 'brake' ? 'brake' : 'credits';
    const remedied = (cause: string, remedy: string) => ({
      ...waiting(reason, wait.since, `${cause} ${remedy}`),
      cause,
    });
    if (reason === 'brake')
      return remedied('Spending is paused.', `Resume it: greenlight spend resume${wait.everywhere ? ' --all' : ''}`);
    const needs = `It needs ${count(wait.credits, 'credit')}`;
    if (wait.credits > (run.monthLeft ?? Infinity)) {
      const cause = `${needs}, and the monthly cap leaves ${Math.max(0, run.monthLeft ?? 0)}.`;
      const remedy = 'It goes on next month, or after: greenlight settings set monthlyCap N';
      return { ...remedied(cause, remedy), atMonthlyCap: true };
    }
    const topUp = `Top up: greenlight credits grant ${Math.max(1, wait.credits - run.available)}`;
    return remedied(`${needs} for its next purchase, with ${run.available} available.`, topUp);
  }
  if (run.noWorker) {
    const cause = 'No worker is running.';
    return {
      ...waiting(
        'no_worker',
        run.workerSeenAt ?? run.since,
        `${cause} Start one: greenlight up, or greenlight worker if you run your own`,
      ),
      cause,
    };
  }
  const { jobWait } = run;
  return (
    jobWait && { ...waiting(jobWait.reason, jobWait.since, jobWaitAction(jobWait)), job: jobWait.job ?? undefined }
  );
}

async function waitingForOtherBatch(db: Caller['db'], { id, status, plans }: RunSummary): Promise<RunView['waiting']> {
  const hasRows = status === 'running' && plans[0]?.steps.some(({ effect }) => effect.kind === 'recipe');
  const ahead = hasRows && (await runAheadOfRows(db, id));
  if (!ahead) return null;
  const cause = ahead.hasEnded
    ? `A row waits for a job that ${ahead.id} left running, so as not to buy it again.`
    : `A row waits for ${ahead.id}, which has the same row.`;
  const action = ahead.hasEnded ? cause : `${cause} To see what would move that: greenlight show ${ahead.id}`;
  return { reason: 'turn', since: ahead.since.toISOString(), cause, action };
}

/** A long render or upload, or the pause before another worker takes over from one that has stopped. */
const waitingForWorker = ({ quietSince }: RunSummary): RunView['waiting'] =>
  quietSince && {
    reason: 'worker',
    since: quietSince.toISOString(),
    action: 'It goes on by itself when its worker is done. If that worker has stopped, another takes over.',
  };

function jobWaitAction({ reason, provider, job, stalledOn, detail }: NonNullable<RunSummary['jobWait']>): string {
  const theJob = job ? `job ${job} at ${provider}` : `a request to ${provider}`;
  switch (stalledOn) {
    case 'account':
      return `The worker lacks the key that ${theJob} was sent with. Connect it again if it was the workspace's own. Otherwise set it again, and run \`greenlight up\`.`;
    case 'provider':
      return `${provider} is failing, so nothing is sent until a trial job gets through. ${detail}`;
    case 'restore':
      return `The database was restored, so this may have been bought already. ${detail ?? `${provider}'s history does not show it.`} Look at that account, and to buy whatever is not found, run \`greenlight credits reconcile\`.`;
    case 'poll':
      return `Checking on ${theJob} fails, and is being retried. ${detail}`;
    case 'download':
      return `The result of ${theJob} cannot be fetched and stored, and is being retried. ${detail}`;
    case null:
      if (reason === 'provider_queue') return 'It goes on by itself when the provider has room.';
      return job
        ? `It goes on by itself when ${theJob} is done.`
        : `${provider} has not confirmed a request. Its history is being searched.`;
  }
}

function suggestionsFor({ id, status, revisions, projects, project, outputs, plans }: RunSummary): string[] {
  if (status === 'cancelled' && plans.length > 0) return [`greenlight retry ${id}`];
  if (status !== 'completed') return [];
  const purchase = plans[0]?.steps.find(({ effect }) => effect.kind === 'buy');
  const formats = plans[0]?.steps.flatMap(({ effect }) => (effect.kind === 'render' ? effect.format : []));
  const thumbnail = formats?.find(isPictureFormat);
  return [
    revisions.length + projects.length + outputs.length > 0 && `greenlight wait ${id} --out result.mp4`,
    thumbnail !== undefined && `greenlight wait ${id} --out thumbnail.${thumbnail}`,
    revisions.length + projects.length > 0 && `greenlight project show ${shellWord(projects[0] ?? project)}`,
    purchase !== undefined && `greenlight regenerate ${id} ${purchase.number}`,
    revisions.length > 0 && `greenlight undo ${id}`,
  ].filter((line) => line !== false);
}
