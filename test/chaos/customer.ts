import { setTimeout as rest } from 'node:timers/promises';
import { execa } from 'execa';
import type { Greenlight, RunView } from '../../client/sdk.ts';
import { messageOf } from '../../domain/errors.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { seeded } from '../support/seeded.ts';
import type { Arena } from './arena.ts';
import { type Errand, TYPED_SECRET } from './workload.ts';

export interface Visit {
  errand: Errand;
  /** As last seen. */
  run?: RunView;
  /** The questions to which it answered "buy it again". */
  boughtAgain: Set<string>;
  errors: Set<string>;
  interfered: boolean;
}

const LOOK_MS = 750;
const TOP_UP = 100;

/** Through the stock `temporal` command, as an operator would. */
async function interfere({ home, settings }: Arena, client: Greenlight, { errand, run }: Required<Visit>) {
  if (errand.interference === 'cancel') return client.cancelRun({ run: run.id });
  const verb = errand.interference === 'reset' ? ['reset', '--type', 'FirstWorkflowTask'] : ['terminate'];
  const target = ['--workflow-id', run.id, '--reason', 'chaos', '--address', settings.temporal.address];
  return execa(home.state().temporal?.program ?? 'temporal', ['workflow', ...verb, ...target], { timeout: 20_000 });
}

const hasBought = ({ fal }: Arena, { prompts, isFilm, index }: Errand) =>
  fal.bill().some(({ input }) => String(input.prompt).includes(isFilm ? `number ${index}` : (prompts[0] as string)));

async function attend(arena: Arena, client: Greenlight, visit: Required<Visit>, seed: number): Promise<void> {
  const { run, errand } = visit;
  const topUp = async () => {
    // Only when it is needed, so that a lost wake-up is not hidden by the next grant.
    if ((await client.getCredits()).available < TOP_UP) await client.grantCredits({ credits: TOP_UP });
  };
  if (run.status === 'awaiting_approval' && run.plan) {
    const verdict = await client.decide({ run: run.id, decision: 'approve', planHash: run.plan.hash, confirm: true });
    if (!verdict.accepted) await topUp();
  } else if (run.question) {
    const { id, options } = run.question;
    const unknown = options[0]?.label.startsWith('Buy it again');
    const skip = unknown && !errand.isFilm && seeded(`${seed} ${errand.index} answer`)() < 0.2;
    if (unknown && !skip) visit.boughtAgain.add(id);
    await client.answerQuestion({ run: run.id, questionId: id, option: skip ? 2 : 1 });
  } else if (run.waiting?.reason === 'credits') {
    await topUp();
  } else if (errand.interference && !visit.interfered && hasBought(arena, errand)) {
    await interfere(arena, client, visit);
    visit.interfered = true;
  }
}

/** Starts a run and sees it to its end, as a backend would: after any error, it looks again. */
export async function runErrand(arena: Arena, errand: Errand, seed: number, deadline: AbortSignal): Promise<Visit> {
  const client = arena.clients[errand.index % arena.clients.length] as Greenlight;
  const visit: Visit = { errand, boughtAgain: new Set(), errors: new Set(), interfered: false };
  const start = {
    request: `Errand ${errand.index}, with ${TYPED_SECRET}`,
    steps: errand.steps,
    key: `${errand.index}`,
  };
  if (errand.doom) arena.fal.failFor(errand.prompts[0] as string, errand.doom);

  while (!deadline.aborted) {
    try {
      visit.run = await (visit.run ? client.getRun({ run: visit.run.id }) : client.startRun(start));
      if (hasEnded(visit.run.status)) break;
      await attend(arena, client, visit as Required<Visit>, seed);
    } catch (error) {
      visit.errors.add(messageOf(error));
    }
    await rest(LOOK_MS);
  }
  return visit;
}
