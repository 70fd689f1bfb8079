import { once } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Env } from '../../config/env.ts';
import { Refusal } from '../../domain/errors.ts';
import { Allowance, LongRehearsal } from '../../domain/planning/work.ts';
import type { KnownProviders } from '../../domain/purchases/catalogue.ts';
import { type Db, Outage, openDatabase } from '../db.ts';
import type { Storage } from '../media/storage.ts';

const HEAP_MB = 1024;

/** All that work which rehearses may use, since a thread has no more. */
export interface Rehearser extends KnownProviders {
  db: Db;
  env: Env;
  /** For the font that a template is laid out in. */
  storage: Pick<Storage, 'pathOf'>;
  allowance?: Allowance;
}

/** Work that may be too long for the event loop. Starting it again from the top must be safe. */
export interface Movable<Input, Output> {
  /** The built file whose `serve` lists it. */
  thread: 'planning' | 'operations';
  name: string;
  run(rehearser: Rehearser, input: Input): Promise<Output>;
}

export const movable = <Input, Output>(
  thread: Movable<Input, Output>['thread'],
  name: string,
  run: Movable<Input, Output>['run'],
): Movable<Input, Output> => ({ thread, name, run });

/** Does `work` on this event loop, unless it turns out to be long. Then `otherwise` takes its place. */
export const ifShort = <Services extends Rehearser, Output>(
  services: Services,
  work: (services: Services) => Promise<Output>,
  otherwise: () => Output | Promise<Output>,
): Promise<Output> =>
  work({ ...services, allowance: new Allowance() }).catch((error) => {
    if (error instanceof LongRehearsal) return otherwise();
    throw error;
  });

const threads = pLimit(Math.max(2, Math.floor(availableParallelism() / 2)));
const lanes = new Map<string, { limit: LimitFunction; users: number }>();

/** A workspace has one thread at a time, so however much it asks for, the others get their turns. */
export async function inThread<Input, Output>(
  { db, env, storage, definitions, providers, workspace }: Rehearser & { workspace: string },
  { thread, name }: Movable<Input, Output>,
  input: Input,
  signal?: AbortSignal,
): Promise<Output> {
  async function runThread(): Promise<Output> {
    signal?.throwIfAborted();
    const names = providers && Object.fromEntries(Object.keys(providers).map((provider) => [provider, true]));
    const files = lend(storage);
    const worker = new Worker(createRequire(import.meta.url).resolve(`#threads/${thread}`), {
      // JSON leaves out the providers' functions, which cannot be sent.
      workerData: { name, input, url: db.url, env, files, known: JSON.stringify({ definitions, providers: names }) },
      transferList: [files],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      execArgv: [],
    });
    try {
      return (await once(worker, 'message', { signal }).catch(rethrow))[0];
    } finally {
      await worker.terminate();
    }
  }
  const lane = lanes.get(workspace) ?? { limit: pLimit(1), users: 0 };
  lanes.set(workspace, lane);
  lane.users++;
  return lane
    .limit(() => threads(runThread))
    .finally(() => {
      if (--lane.users === 0) lanes.delete(workspace);
    });
}

/** An error keeps its fields between threads, but not its class. */
function rethrow(error: NodeJS.ErrnoException): never {
  if (error.code === 'ERR_WORKER_OUT_OF_MEMORY')
    throw new Refusal('too_large', 'Working it out takes more memory than one request may use. Split it up.');
  if (error.name === 'Refusal') throw new Refusal(error.code as Refusal['code'], error.message);
  throw error.name === 'Outage' ? new Outage(error.message) : error;
}

/** A port on which a thread can ask where a stored file is. It closes when the thread ends. */
function lend(storage: Rehearser['storage']): MessagePort {
  const { port1: own, port2: lent } = new MessageChannel();
  own.on('message', ({ file, reply }: { file: string; reply: MessagePort }) =>
    storage.pathOf(file).then(
      (path) => reply.postMessage({ path }),
      ({ name, code, message }) => reply.postMessage({ error: { name, code, message } }),
    ),
  );
  own.unref();
  return lent;
}

const borrowed = (files: MessagePort): Rehearser['storage'] => ({
  async pathOf(file) {
    const { port1: own, port2: reply } = new MessageChannel();
    files.postMessage({ file, reply }, [reply]);
    const [{ path, error }] = await once(own, 'message').finally(() => own.close());
    return error ? rethrow(Object.assign(new Error(), error)) : path;
  },
});

/** The whole of a thread's life: it does one piece of work, on its own connections to Postgres. */
export async function serve(served: Movable<never, unknown>[]): Promise<void> {
  const { name, input, url, env, files, known } = workerData;
  const db = openDatabase(url, 2);
  const { run } = served.find((each) => each.name === name) as Movable<unknown, unknown>;
  parentPort?.postMessage(
    await run({ db, env, storage: borrowed(files), ...JSON.parse(known) }, input).finally(db.close),
  );
}
