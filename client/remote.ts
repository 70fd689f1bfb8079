import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Agent, fetch, type RequestInit, type Response } from 'undici';
import { z } from 'zod';
import { isUrl } from '../adapters/feeds/feed.ts';
import {
  extensionOf,
  inputRefusal,
  pathsFor,
  replaceFile,
  requireWritable,
  writeNamed,
} from '../adapters/files/out-file.ts';
import { reasonOf } from '../adapters/http/transfer.ts';
import { Refusal, type RefusalCode } from '../domain/errors.ts';
import { parseInput } from '../domain/input.ts';
import { isPattern, parsePattern } from '../domain/recipes/naming.ts';
import { hasEnded, isUnderWay } from '../domain/runs/run.ts';
import { TRANSCRIPT_FORMATS, type TranscriptFormat } from '../domain/transcripts/documents.ts';
import { quoted } from '../domain/words.ts';
import type { Operation } from '../operations/operation.ts';
import { isSubtitles } from '../operations/projects/library.ts';
import type { FollowFrom, RunUpdate } from '../operations/runs/follow.ts';
import { assetView } from '../operations/schemas.ts';
import type { Greenlight, ResultOf } from '../operations/table.ts';
import { OPERATIONS } from '../operations/table.ts';
import { readDocuments } from '../operations/workspaces/knowledge.ts';
import { Outage } from '../store/db.ts';
import { withFollowers } from './follow.ts';
import { Problem, resultOf } from './http.ts';

/** A server pings its streams every 15 s, so one that is silent for this long is dead. */
const STREAM_SILENCE_MS = 45_000;

interface Remote {
  url: string;
  key?: string;
  workspace?: string;
}

/** Undoes what HTTP did to a result: times are Dates again, and `path` holds the signed address. */
function fromWire(schema: z.core.$ZodType, value: unknown): unknown {
  if (value == null) return value;
  if (schema instanceof z.ZodDate) return new Date(value as string);
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional) return fromWire(schema.unwrap(), value);
  if (schema instanceof z.ZodArray) return (value as unknown[]).map((each) => fromWire(schema.element, each));
  if (!(schema instanceof z.ZodObject)) return value;
  const fields = { ...(value as Record<string, unknown>) };
  if (schema.shape.path) fields.path ??= fields.url;
  for (const [name, field] of Object.entries(schema.shape))
    if (name in fields) fields[name] = fromWire(field, fields[name]);
  return fields;
}

function openConnection({ url, key, workspace }: Remote) {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Refusal('configuration', "The server's address must look like https://host.");
  if (!key?.trim()) throw new Refusal('configuration', 'A server needs a key. Set GREENLIGHT_KEY.');
  // No timeout, since a render is not answered until it is done.
  const dispatcher = new Agent({ headersTimeout: 0 });
  const headers = { authorization: `Bearer ${key.trim()}`, ...(workspace && { 'greenlight-workspace': workspace }) };

  const streams = new Agent({ headersTimeout: STREAM_SILENCE_MS, bodyTimeout: STREAM_SILENCE_MS });
  const unreachable = (error: unknown) => new Outage(`${new URL(url).host} is not reachable: ${reasonOf(error)}`);

  const request = (address: string, init: RequestInit = {}) =>
    fetch(new URL(address, url), { dispatcher, ...init }).catch((error) => Promise.reject(unreachable(error)));

  const resultOrRefusal = (response: Response) =>
    resultOf(response).catch((error) => {
      if (!(error instanceof Problem) || error.status === 500) throw error;
      throw error.status > 500 ? new Outage(error.message) : new Refusal(error.code as RefusalCode, error.message);
    });

  async function post(address: string, body: RequestInit['body'], output: z.ZodType, more = {}) {
    const response = await request(address, { method: 'POST', headers: { ...headers, ...more }, body, duplex: 'half' });
    return fromWire(output, await resultOrRefusal(response));
  }

  /** Server-sent events. */
  async function* listen(address: string, signal: AbortSignal) {
    const response = await request(address, { headers, signal, dispatcher: streams });
    if (!response.ok) await resultOrRefusal(response);
    if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream'))
      throw new Refusal('configuration', `${new URL(url).host} did not answer with an event stream.`);
    try {
      yield* response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    } catch (error) {
      throw unreachable(error);
    }
  }
  return { request, post, listen, close: async () => void (await Promise.all([dispatcher.close(), streams.close()])) };
}

type Connection = ReturnType<typeof openConnection>;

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

async function upload({ post }: Connection, paths: string[], encoding?: string) {
  const assets: z.output<typeof assetView>[] = [];
  for (const path of paths) {
    const file = await stat(path).catch(() => undefined);
    const name = basename(path);
    if (!file?.isFile()) throw new Refusal('bad_input', `${quoted(name)} does not exist, or is not a file.`);
    const transcribes = isSubtitles(name) && assets.at(-1)?.id;
    const query = new URLSearchParams({ name, ...(transcribes && { transcribes }), ...(encoding && { encoding }) });
    const asset = await post(`/v1/assets?${query}`, createReadStream(path), assetView, {
      'content-length': `${file.size}`,
    });
    if (!transcribes) assets.push(asset as z.output<typeof assetView>);
  }
  return assets;
}

async function saveAs({ request }: Connection, url: string, path: string): Promise<void> {
  const { pathname, search } = new URL(url);
  if (extensionOf(pathname) !== extensionOf(path).replace('jpeg', 'jpg'))
    throw new Refusal(
      'bad_input',
      `The server has this picture as .${extensionOf(pathname)}, so name the file that way.`,
    );
  const { ok, status, body } = await request(pathname + search);
  if (!ok || !body) throw new Error(`The download failed with status ${status}.`);
  await replaceFile(path, (temporary) => pipeline(body, createWriteStream(temporary)));
}

async function download(
  connection: Connection,
  out: string,
  render: (format: never) => Promise<ResultOf<'renderRun'>>,
  requireFree?: (paths: string[]) => Promise<void>,
) {
  await requireFree?.([out]);
  await requireWritable(out);
  const outputs = await render(extensionOf(out) as never);
  const paths = pathsFor(out, outputs);
  if (paths.length > 1) await requireFree?.(paths);
  for (const [index, { path: url }] of outputs.entries()) await saveAs(connection, url, paths[index] as string);
  return outputs.map(({ asset, name }, index) => ({ path: paths[index] as string, asset, name }));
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

  /** A server knows an upload by its name alone, so a file of that name is taken to be the input. */
  async function requireNotInput(project: string, ...paths: string[]): Promise<void> {
    const { items } = await server.getProject({ project });
    const input = paths.find((path) => existsSync(path) && items.some(({ name }) => name === basename(path)));
    if (input) throw inputRefusal(input);
  }

  const importFiles: Greenlight['importFiles'] = ({ paths, encoding }) => upload(connection, paths, encoding);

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
      ...(await uploadTable({ ...server, importFiles }, { feed: resolve(feed), encoding, recipe, version })),
    };
  }

  return {
    ...server,
    ...withFollowers((from, signal) => receiveUpdates(connection, from, signal), connection.close),
    importFiles,
    startRun: async (input = {}) => server.startRun(await withTableSent(input, async () => input)),
    createSchedule: async (input) => server.createSchedule(await withTableSent(input, async () => input)),
    async updateSchedule(input) {
      const recipeOf = async () => {
        const { recipe, version } = await server.getSchedule({ schedule: input.schedule });
        return { recipe, version: input.version ?? (input.repin ? undefined : version) };
      };
      return server.updateSchedule(await withTableSent(input, recipeOf));
    },
    async importDocuments({ paths, encoding }) {
      const saved = [];
      for (const document of await readDocuments(paths, encoding)) saved.push(await server.putDocument(document));
      return saved;
    },
    async exportRun({ out, ...input }) {
      if (isPattern(out)) {
        const { root, names } = parsePattern(out);
        return writeNamed(root, await server.renderRows({ ...input, names }), (file, path) =>
          saveAs(connection, file.path, path),
        );
      }
      const { project } = await server.getRun(input);
      return download(
        connection,
        out,
        (format) => server.renderRun({ ...input, format }),
        (paths) => requireNotInput(project, ...paths),
      );
    },
    async exportProject({ out, ...input }) {
      return download(
        connection,
        out,
        (format) => server.renderProject({ ...input, format }),
        (paths) => requireNotInput(input.project, ...paths),
      );
    },
    async exportTranscript({ out, ...input }) {
      await requireWritable(out, [], TRANSCRIPT_FORMATS);
      await requireNotInput(input.project, out);
      const { content } = await server.formatTranscript({ ...input, format: extensionOf(out) as TranscriptFormat });
      await replaceFile(out, (temporary) => writeFile(temporary, content));
      return { path: resolve(out) };
    },
    saveReply: ({ asset, out }) =>
      download(connection, out, async () => [{ ...(await server.getAsset({ asset })), asset }]),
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
