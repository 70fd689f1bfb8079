import { setTimeout as rest } from 'node:timers/promises';
import { execa } from 'execa';
import type { Greenlight, RunView } from '../../client/sdk.ts';
import { messageOf } from '../../domain/errors.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { seeded } from '../support/seeded.ts';
import type { Arena } from './arena.ts';
import { type Errand, firstProviderOf, tagIn } from './workload.ts';

/** One person, seeing one errand through. */
export interface Visit {
  errand: Errand;
  /** Its latest run, as last seen. */
  run?: RunView;
  /** Each time that they chose to pay for something again: a "buy it again", or a regenerated step's approval. */
  decisions: Set<string>;
  /** They approved a retry, or told a film to try a piece again. */
  triedAgain: boolean;
  /** The runs that they asked to continue, with why each had stopped. */
  continued: Map<string, string>;
  errors: Set<string>;
  waits: Set<string>;
  interfered: boolean;
  /** How many restores of Postgres there had been when they last got an answer. */
  restoresSeen: number;
  /** When they were done. A restore brings them back. */
  leftAt?: number;
  isStuck?: boolean;
}

const LOOK_MS = 750;
/** An errand that takes longer is reported as stuck, so that it does not hold up the report. */
const PATIENCE_MS = 6 * 60_000;
const KEY_PATIENCE_MS = 45_000;
const TOP_UP = 100;
const MOST_RETRIES = 6;

const POST_FAULTS = [
  ['last', 'lose'],
  ['last', 'lose-and-expire'],
  ['last', 'drop'],
  ['open', 'lose'],
  ['last', 'expire'],
  ['look', 500],
  ['last', 503],
] as const;

/** Scripts the errand's faults. One that is to be interfered with gets a job that lasts until then. */
export function beginVisit({ providers, accounts, lostPeriods }: Arena, errand: Errand, seed: number): Visit {
  if (errand.doom) providers[firstProviderOf(errand.workspace)].failFor(errand.tag, errand.doom);
  // At the fallback too, where its jobs go while the first provider is down.
  else if (errand.interference && errand.interference !== 'steer at the card')
    for (const provider of [providers.fal, providers.replicate]) provider.failFor(errand.tag, 'never-ends');
  if (errand.kind === 'post') {
    const [call, fault] = POST_FAULTS[Math.floor(seeded(`${seed} ${errand.tag} post`)() * POST_FAULTS.length)];
    accounts[errand.input.steps.at(-1).input.platform].failNext(call, fault);
  }
  return {
    errand,
    decisions: new Set(),
    triedAgain: false,
    continued: new Map(),
    errors: new Set(),
    waits: new Set(),
    interfered: false,
    restoresSeen: lostPeriods.length,
  };
}

const heldJobOf = ({ jobs }: Arena, { tag }: Errand) =>
  jobs().find(({ endsAt, input }) => endsAt === Infinity && tagIn(JSON.stringify(input)) === tag);

export const postsOf = (accounts: Arena['accounts']): string[] =>
  Object.values(accounts).flatMap(({ posts }) => posts.map(({ title }) => title));

/** Through the stock `temporal` command, as an operator would. */
function temporalCommand({ home, settings }: Arena, run: string, ...verb: string[]) {
  const target = ['--workflow-id', run, '--reason', 'chaos', '--address', settings.temporal.address];
  return execa(home.state().temporal?.program ?? 'temporal', ['workflow', ...verb, ...target], { timeout: 20_000 });
}

function isTimeToInterfere(arena: Arena, errand: Errand, { status, question }: RunView): boolean {
  const isUnderWay = status === 'running' || status === 'paused';
  if (errand.interference === 'steer at the card') return status === 'awaiting_approval';
  if (errand.interference === 'stop at once') return isUnderWay;
  if (errand.interference === 'steer' && question) return false;
  return isUnderWay && errand.interference !== undefined && heldJobOf(arena, errand) !== undefined;
}

async function interfere(arena: Arena, client: Greenlight, visit: Visit, { id: run }: RunView): Promise<void> {
  const { interference = '', direction: text = '' } = visit.errand;
  const [action] = interference.split(' ');
  let accepted = true;
  if (action === 'stop') await client.cancelRun({ run });
  else if (action === 'steer') ({ accepted } = await client.steerRun({ run, text, id: 'steer' }));
  else if (action === 'terminate') await temporalCommand(arena, run, 'terminate');
  else await temporalCommand(arena, run, 'reset', '--type', 'FirstWorkflowTask');
  visit.interfered = true;
  if (accepted) arena.actions.push(action);
}

/** The option that an informed person picks. They look at the account before they say whether a post is there. */
function choose(arena: Arena, visit: Visit, { id, options }: NonNullable<RunView['question']>, seed: number): number {
  const { tag, kind, index, regenerates } = visit.errand;
  const option = (words: string) => 1 + options.findIndex(({ label }) => label.startsWith(words));
  if (option('It is not there')) {
    const isThere = postsOf(arena.accounts).some((title) => tagIn(title) === tag);
    return option(isThere ? 'It is there' : 'It is not there');
  }
  if (option('Buy it again')) {
    if (kind === 'steps' && !regenerates && seeded(`${seed} ${index} answer`)() < 0.2) return option('Skip');
    visit.decisions.add(`${arena.lostPeriods.length} ${id}`);
  } else if (!option('Apply')) visit.triedAgain = true;
  return 1;
}

/** A Stop came after the last step was done, so its Continue has nothing to do. */
export const hadNothingLeft = ({ retryOf, status, plan }: RunView): boolean =>
  Boolean(retryOf) && status === 'not_runnable' && plan?.steps.length === 0;

const isRegeneration = ({ request }: RunView) => request.startsWith('Regenerate');

/** Its request went unanswered under the other account's key, which the operator does not bring back. */
const waitsForKeyThatIsGone = ({ falKey, fal }: Arena, { waiting }: RunView) =>
  waiting?.reason === 'provider_account' &&
  !waiting.job &&
  falKey === fal.key &&
  Date.now() - Date.parse(waiting.since) > KEY_PATIENCE_MS;

/** Does whatever an open run needs of a person. */
async function attend(arena: Arena, client: Greenlight, visit: Visit, run: RunView, seed: number): Promise<void> {
  const topUp = async () => {
    // Only when it is needed, so that a lost wake-up is not hidden by the next grant.
    if ((await client.getCredits()).available < TOP_UP) await client.grantCredits({ credits: TOP_UP });
  };
  if (run.waiting) visit.waits.add(run.waiting.reason);
  if (!visit.interfered && isTimeToInterfere(arena, visit.errand, run)) {
    await interfere(arena, client, visit, run);
  } else if (run.status === 'awaiting_approval' && run.plan) {
    if (run.retryOf) visit.triedAgain = true;
    else if (isRegeneration(run)) visit.decisions.add(run.id);
    const verdict = await client.decide({ run: run.id, decision: 'approve', planHash: run.plan.hash, confirm: true });
    if (!verdict.accepted) await topUp();
  } else if (run.question) {
    const option = choose(arena, visit, run.question, seed);
    await client.answerQuestion({ run: run.id, questionId: run.question.id, option });
  } else if (run.waiting?.reason === 'credits') {
    await topUp();
  } else if (waitsForKeyThatIsGone(arena, run)) {
    await client.cancelRun({ run: run.id });
  }
}

/** Continues or regenerates a run that has ended. Resolves to whether the errand is over instead. */
async function followUp(arena: Arena, client: Greenlight, visit: Visit, run: RunView): Promise<boolean> {
  const { givesUp, regenerates } = visit.errand;
  if (run.status === 'completed') {
    if (!regenerates || isRegeneration(run)) return true;
    visit.run = await client.regenerateStep({ run: run.id, step: 1 });
  } else {
    if (givesUp || hadNothingLeft(run) || visit.continued.size >= MOST_RETRIES) return true;
    if (arena.falKey !== arena.fal.key) return false;
    visit.run = await client.retryRun({ run: run.id });
    visit.continued.set(run.id, run.failure?.reason ?? run.status);
  }
  return false;
}

/** After an error or a restore they look for their latest run. If there is none, they send the same key again. */
async function findOrStart(client: Greenlight, { index, input }: Errand): Promise<RunView> {
  const metadata = { errand: index };
  const [latest] = await client.listRuns({ metadata, limit: 1 });
  return latest ?? client.startRun({ ...input, metadata, key: `${index}` });
}

async function lookAtRun(arena: Arena, client: Greenlight, visit: Visit, seed: number, isSure: boolean) {
  const { errand } = visit;
  visit.run = await (isSure && visit.run ? client.getRun({ run: visit.run.id }) : findOrStart(client, errand));
  if (hasEnded(visit.run.status)) return followUp(arena, client, visit, visit.run);
  await attend(arena, client, visit, visit.run, seed);
  return false;
}

/** Resolves to undefined if they have deleted it already, which shows in its runs being there without it. */
async function findOrSchedule(client: Greenlight, { errand: { tag, input }, run }: Visit): Promise<string | undefined> {
  const listed = (await client.listSchedules()).find(({ slots }) => slots.of === tag);
  if (listed) return listed.id;
  if (run && (await client.listRuns({ schedule: run.schedule, limit: 1 })).length > 0) return undefined;
  return (await client.createSchedule({ ...input, slots: { of: tag }, budget: 20, monthly: 200 })).id;
}

/** Makes a schedule, attends to the runs that it fires, and deletes it once its rows are used up. */
async function lookAtSchedule(arena: Arena, client: Greenlight, visit: Visit, seed: number, isSure: boolean) {
  const schedule = (isSure && visit.run?.schedule) || (await findOrSchedule(client, visit));
  if (!schedule) return true;
  const { occurrences, rowsLeft } = await client.getSchedule({ schedule });
  const fired = occurrences.filter(({ run }) => run);
  const current = fired.find(({ status }) => !hasEnded(status)) ?? fired.at(-1);
  visit.run = current && (await client.getRun({ run: current.run }));
  if (visit.run && !hasEnded(current.status)) await attend(arena, client, visit, visit.run, seed);
  else if (rowsLeft === 0) return Boolean(await client.deleteSchedule({ schedule }));
  return false;
}

/** Sees an errand to its end, as a backend would: after any error, it looks again. */
export async function seeThrough(arena: Arena, visit: Visit, seed: number, deadline: AbortSignal): Promise<void> {
  const { errand } = visit;
  const look = errand.kind === 'schedule' ? lookAtSchedule : lookAtRun;
  visit.leftAt = undefined;
  const patientUntil = Date.now() + PATIENCE_MS;
  for (let failed = false; !deadline.aborted && Date.now() < patientUntil; await rest(LOOK_MS)) {
    const restores = arena.lostPeriods.length;
    try {
      const isSure = !failed && visit.restoresSeen === restores;
      const isOver = await look(arena, arena.clients[errand.workspace], visit, seed, isSure);
      [failed, visit.restoresSeen] = [false, restores];
      const held = visit.interfered && heldJobOf(arena, errand);
      if (held) held.endsAt = Date.now();
      if (!isOver || restores !== arena.lostPeriods.length) continue;
      visit.leftAt = Date.now();
      return;
    } catch (error) {
      failed = true;
      visit.errors.add(messageOf(error));
    }
  }
  visit.isStuck = true;
}
