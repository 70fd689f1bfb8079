import { AsyncLocalStorage } from 'node:async_hooks';
import { Context } from '@temporalio/activity';
import { seeded } from '../support/seeded.ts';

// Everything in the model takes turns. A turn is one statement, one transaction or one call to another service, and a
// seed picks whose turn is next. Time stands still until a move lets it pass.

export const START = Date.parse('2030-01-10T00:00:00Z');
const MOST_TURNS = 5000;

export interface Task {
  /** It runs on a worker, so it can be struck. */
  onWorker?: boolean;
  dead?: boolean;
  frozenUntil?: number;
  /** What its next statement meets: Postgres goes away before it, or after it and before its reply. */
  outage?: 'before' | 'after';
  /** When Temporal last heard from it, once it has died or frozen. */
  silentSince?: number;
  /** An activity's context, or else the workflow that it is part of, and whether a cancel reaches it. */
  context?: Context;
  workflow?;
  shielded?: boolean;
  /** For a person's call: how many restores there had been when it began. */
  restoresBefore?: number;
}

const tasks = new AsyncLocalStorage<Task>();
export const currentTask = () => tasks.getStore() as Task;
export const runAs = <T>(task: Task, work: () => T): T => tasks.run(task, work);

let now = START;
let dice = seeded(0);
let turns: { task: Task; take: () => Promise<unknown> }[] = [];
let waiters = new Set<{ isOver: () => boolean; resolve: () => void }>();
let inTurn = false;
let strike: { turnsLeft: number; hit: (task: Task) => void } | undefined;

export const clock = {
  now: () => now,
  advance(ms: number) {
    now += ms;
  },
};

/** Forgets every task. Their promises are never settled. */
export function resetScheduler(order: number) {
  [now, dice, turns, waiters, strike] = [START, seeded(order), [], new Set(), undefined];
}

/** Does `work` when the current task's turn comes. Whatever that calls is part of the same turn. */
export function inItsTurn<T>(work: () => T | Promise<T>): Promise<T> {
  const task = currentTask();
  const start = async () => work();
  if (inTurn) return start();
  const take = () => {
    inTurn = true;
    return runAs(task, start).finally(() => {
      inTurn = false;
    });
  };
  return new Promise((resolve, reject) => turns.push({ task, take: () => take().then(resolve, reject) }));
}

export const until = (isOver: () => boolean) => new Promise<void>((resolve) => waiters.add({ isOver, resolve }));

/** Stands in for `setTimeout` of node:timers/promises. */
export async function sleep(ms: number, _value?: undefined, { signal }: { signal?: AbortSignal } = {}) {
  const [task, due] = [currentTask(), now + ms];
  await until(() => !task.dead && (now >= due || Boolean(signal?.aborted)));
  signal?.throwIfAborted();
}

export { sleep as setTimeout };
export const setImmediate = (value?: undefined, options = {}) => sleep(0, value, options);

function timeoutSignal(ms: number): AbortSignal {
  const [controller, due] = [new AbortController(), now + ms];
  void until(() => now >= due).then(() => controller.abort());
  return controller.signal;
}

/** Puts this process on the model's clock, and its activities in the model's tasks. */
export function takeOverProcess() {
  Context.current = () => currentTask().context;
  AbortSignal.timeout = timeoutSignal;
  performance.now = () => now - START;
  globalThis.Date = new Proxy(Date, {
    construct: (RealDate, args) => new RealDate(...(args.length > 0 ? args : [now])),
    get: (RealDate, name) => (name === 'now' ? clock.now : RealDate[name]),
  });
}

/** Hits the worker's task that is about to take a turn, after that many of the workers' turns. Null calls it off. */
export function strikeAfter(turnsLeft: number | null, hit = (_: Task) => {}) {
  strike = turnsLeft === null ? undefined : { turnsLeft, hit };
}

/** Resolves once every task has gone as far as it can without a turn. */
async function untilStill() {
  for (let woke = true; woke; ) {
    // A stream takes many ticks to pass on one item, and all of them come before an immediate.
    await new Promise((resolve) => globalThis.setImmediate(resolve));
    const over = [...waiters].filter(({ isOver }) => isOver());
    for (const waiter of over) waiters.delete(waiter) && waiter.resolve();
    woke = over.length > 0;
  }
}

const mayGo = ({ dead, frozenUntil = 0 }: Task) => !dead && frozenUntil <= now;

/** Gives out turns, at most that many. Resolves to whether nothing is left to do until time passes. */
export async function takeTurns(most = Infinity): Promise<boolean> {
  for (let taken = 0; taken < MOST_TURNS; taken++) {
    await untilStill();
    const ready = turns.filter(({ task }) => mayGo(task));
    if (ready.length === 0 || taken >= most) return ready.length === 0;
    // Half of the time the newest goes, which lets one task run far ahead of another.
    const turn = (ready.length > 1 && ready[Math.floor(dice() * ready.length * 2)]) || ready.at(-1);
    if (turn.task.onWorker && strike && strike.turnsLeft-- === 0) {
      const { hit } = strike;
      strike = undefined;
      hit(turn.task);
      if (!mayGo(turn.task)) continue;
    }
    turns.splice(turns.indexOf(turn), 1);
    await turn.take();
  }
  throw new Error(`The work went on for ${MOST_TURNS} turns with no time passing.`);
}

/** The same object, whose every method takes a turn to be called and another to answer. */
export const takingTurns = <T extends object>(target: T): T =>
  Object.fromEntries(
    Object.entries(target).map(([name, member]) => [
      name,
      typeof member === 'function'
        ? (...args) => inItsTurn(() => member(...args)).finally(() => inItsTurn(() => {}))
        : member,
    ]),
  ) as T;
