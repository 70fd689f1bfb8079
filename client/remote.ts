import { resolve } from 'node:path';
import { isUrl } from '../adapters/feeds/feed.ts';
import { Refusal } from '../domain/errors.ts';
import { parseInput } from '../domain/input.ts';
import { hasEnded, isUnderWay } from '../domain/runs/run.ts';
import type { Operation } from '../operations/operation.ts';
import type { FollowFrom, RunUpdate } from '../operations/runs/follow.ts';
import type { Greenlight } from '../operations/table.ts';
import { OPERATIONS } from '../operations/table.ts';
import { withFollowers } from './follow.ts';
import { type Connection, fromWire, openConnection, type Remote } from './remote-connection.ts';
import { fileMethods } from './remote-files.ts';

/** A `run` message closes each update. The events of one that is cut short are asked for again. */
async function* receiveUpdates({ listen }: Connection, { run, after = 0 }: FollowFrom, signal: AbortSignal) {
  const records: unknown[] = [];
  for await (const { event, data } of listen(`/v1/runs/${encodeURIComponent(run)}/events?after=${after}`, signal)) {
    if (event === 'record') records.push(JSON.parse(data));
    if (event !== 'run') continue;
    const events = fromWire(OPERATIONS.getRecord.output, records.splice(0));
    yield { run: fromWire(OPERATIONS.getRun.output, JSON.parse(data)), events } as RunUpdate;
  }
}

/** The SDK over HTTP. Files are uploaded and downloaded; other operations on local paths are refused. */
export function connectTo(remote: Remote): Greenlight {
  const connection = openConnection(remote);
  const methods = Object.entries<Operation>(OPERATIONS).map(([name, { input, output, local }]) => [
    name,
    async (given: unknown = {}) => {
      if (local)
        throw new Refusal('refused', `${name} works only on the machine that has the data, not through a server.`);
      // Checked here too, since JSON would quietly turn NaN into null.
      parseInput(input, given);
      return connection.post(`/v1/operations/${name}`, JSON.stringify(given), output);
    },
  ]);
  const server: Greenlight = Object.fromEntries(methods);
  const files = fileMethods(connection, server);

  /** `recipeOf` is asked only if the feed is a file on this machine. */
  async function withTableSent<Input extends { feed?: string; encoding?: string }>(
    input: Input,
    recipeOf: () => Promise<{ recipe?: string; version?: number }>,
  ): Promise<Input> {
    const { feed, encoding } = input;
    const { recipe, version } = feed && !isUrl(feed) ? await recipeOf() : {};
    if (!feed || !recipe) return input;
    const { uploadTable } = await import('./remote-rows.ts');
    return {
      ...input,
      ...(await uploadTable({ ...server, ...files }, { feed: resolve(feed), encoding, recipe, version })),
    };
  }

  return {
    ...server,
    ...withFollowers((from, signal) => receiveUpdates(connection, from, signal), connection.close),
    ...files,
    startRun: async (input = {}) => server.startRun(await withTableSent(input, async () => input)),
    createSchedule: async (input) => server.createSchedule(await withTableSent(input, async () => input)),
    async updateSchedule(input) {
      const recipeOf = async () => {
        const { recipe, version } = await server.getSchedule({ schedule: input.schedule });
        return { recipe, version: input.version ?? (input.repin ? undefined : version) };
      };
      return server.updateSchedule(await withTableSent(input, recipeOf));
    },
    // A server limits the wait in one call, so a longer one takes several.
    async waitForRun({ seconds = Infinity, ...input }) {
      for (const until = Date.now() + seconds * 1000; ; ) {
        const run = await server.waitForRun({
          ...input,
          seconds: Math.min(3600, Math.max(0, until - Date.now()) / 1000),
        });
        if (Date.now() >= until || (input.untilEnded ? hasEnded(run.status) : !isUnderWay(run))) return run;
      }
    },
  };
}
