import { hasEnded } from '../../domain/runs/run.ts';
import { eventually } from '../../stack/processes.ts';
import { type Arena, openArena } from './arena.ts';
import { auditBalances, auditBill, readEntries } from './audit.ts';
import { runErrand, type Visit } from './customer.ts';
import { type Blow, PROVIDER_FAULTS, saboteurIn } from './saboteur.ts';
import { findSecrets } from './secrets.ts';
import { errandsFor } from './workload.ts';

export interface ChaosOptions {
  seed: number;
  runs: number;
  kills: number;
  /** Runs in flight at once. */
  concurrency: number;
  /** Whatever has not ended by then is reported as stuck. */
  minutes: number;
  /** Keep the home, with its logs and data, if there are problems. */
  keep?: boolean;
  onProgress?(line: string): void;
}

const LEAST_COMPLETED = 0.95;
const SETTLE_MS = 120_000;

/** Short deadlines, so that a freeze can outlast them and an unknown outcome is soon a question. */
const TUNING = { GREENLIGHT_SEND_SECONDS: '4', GREENLIGHT_SEARCH_SECONDS: '4', GREENLIGHT_PROVIDER_LIMIT: '40' };

function tally(names: (string | undefined)[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names.toSorted()) if (name) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** Runs and kills keep pace with each other, so that the kills are spread over all the runs on any machine. */
async function storm(arena: Arena, options: ChaosOptions, deadline: AbortSignal) {
  const { seed, runs, kills, concurrency, onProgress } = options;
  const waiting = errandsFor(seed, runs);
  const visits: Visit[] = [];
  const saboteur = saboteurIn(arena, seed);
  const until = (condition: () => boolean) => eventually(() => condition() || deadline.aborted, Infinity);
  const runsPerKill = runs / (kills + 1);
  let struck = 0;

  async function customer() {
    for (let errand = waiting.shift(); errand; errand = waiting.shift()) {
      const { index } = errand;
      await until(() => struck === kills || index < (struck + 2) * runsPerKill);
      visits.push(await runErrand(arena, errand, seed, deadline));
    }
  }
  async function sabotage() {
    for (; struck < kills && !deadline.aborted; struck++) {
      await until(() => runs - waiting.length >= (struck + 1) * runsPerKill);
      await saboteur.strike(struck);
      onProgress?.(`${struck + 1} kills, ${visits.length} runs ended, ${arena.fal.bill().length} jobs billed`);
    }
    await saboteur.calm();
    await until(() => waiting.length === 0);
    arena.fal.behaviour.rates = {};
  }

  Object.assign(arena.fal.behaviour, { queueMs: 200, jobMs: 600, historyLagMs: 1000, rates: PROVIDER_FAULTS });
  await Promise.all([sabotage(), ...Array.from({ length: concurrency }, customer)]);
  return { visits, blows: saboteur.blows };
}

function auditRuns(visits: Visit[]): string[] {
  const stuck = visits.filter(({ run }) => !run || !hasEnded(run.status));
  const completed = visits.filter(({ run }) => run?.status === 'completed').length;
  return [
    ...stuck.map(
      ({ errand, run }) => `Errand ${errand.index} (${run?.id}) never ended: it is ${run?.status ?? 'not started'}.`,
    ),
    ...(completed < visits.length * LEAST_COMPLETED ? [`Only ${completed} of ${visits.length} runs completed.`] : []),
  ];
}

async function judge(arena: Arena, visits: Visit[], blows: Blow[]) {
  const { db, fal } = arena;
  // What a stopped run left behind is the reconciler's to settle.
  await eventually(async () => (await auditBalances(db)).length === 0, SETTLE_MS);
  const entries = await readEntries(db);
  const bill = auditBill({ bill: fal.bill(), entries, visits, blows, injected: fal.injected });
  const meantToStop = ({ errand }: Visit) => errand.doom ?? (errand.interference !== 'reset' && errand.interference);
  return {
    runs: tally(visits.map(({ run }) => run?.status)),
    films: tally(visits.map(({ run, errand }) => (errand.isFilm ? run?.status : undefined))),
    unplannedFailures: tally(visits.map((visit) => (meantToStop(visit) ? undefined : visit.run?.failure?.reason))),
    blows: tally(blows.map(({ kind }) => kind)),
    interference: tally(visits.map(({ errand, interfered }) => (interfered ? errand.interference : undefined))),
    providerFaults: fal.injected.length,
    billedJobs: fal.bill().length,
    duplicates: bill.duplicates,
    charges: entries.reduce((sum, { charges }) => sum + charges, 0),
    chargesWithNoJob: tally(bill.causes),
    problems: [
      ...bill.problems,
      ...(await auditBalances(db)),
      ...auditRuns(visits),
      ...((await arena.clients[0]?.verify())?.problems ?? []),
      ...(await findSecrets(arena, visits)),
      ...arena.crashes,
    ],
  };
}

/** Many runs and films at once, while their workers, servers and provider fail. Then the bill is set against the books. */
export async function chaos(options: ChaosOptions) {
  const arena = await openArena(options.seed, TUNING);
  let keep = options.keep;
  try {
    await Promise.all([arena.startWorker(0), arena.startWorker(1)]);
    const { visits, blows } = await storm(arena, options, AbortSignal.timeout(options.minutes * 60_000));
    const report = await judge(arena, visits, blows);
    keep &&= report.problems.length > 0 || Object.keys(report.unplannedFailures).length > 0;
    return report;
  } finally {
    await arena.close({ keep });
    if (keep) options.onProgress?.(`The logs and data are kept in ${arena.home.folder}`);
  }
}
