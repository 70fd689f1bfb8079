import { randomBytes, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import type { Programs } from '../../config/settings.ts';
import { toSeconds } from '../../domain/time.ts';
import { type Answer, serveAnswers } from './answers.ts';
import {
  endpointsOver,
  type Flaw,
  listPriceOf,
  mediaMaker,
  type Product,
  type Upload,
  wordsFor,
} from './fal-endpoints.ts';
import { webhookSender } from './fal-webhooks.ts';
import { openMediaKit } from './media.ts';
import { openSeller, type SellerBehaviour, type SoldJob } from './seller.ts';

/** The history never lists an unfinished job, so `historyLagMs` counts from a job's end. */
export interface FalBehaviour extends SellerBehaviour {
  /** How many jobs the account runs at once. The others wait in the queue. */
  concurrency?: number;
  /** What its listed prices are multiplied by, and then its bills. */
  priceFactor?: number;
  discountFactor?: number;
  /** A `runner-error` is the model's own, which only the job's result shows. */
  modelFails?: boolean;
  /** The key has the admin scope, without which fal shows no billing records. */
  admin?: boolean;
  /** Where `download-redirect` points. The default is the file's own address. */
  redirectTo?: string;
  /** Called once a job is accepted, before the reply leaves. */
  onAccept?: () => void;
}

export interface FalJob extends SoldJob {
  endpoint: string;
  input: Record<string, unknown>;
  /** When it is dropped, if it has not left the queue by then. */
  timesOutAt?: number;
  product?: Product;
  /** Why its input was refused. */
  issues?: unknown[];
}

/** What an earlier double knew, for another to carry on from. */
export interface FalAccount {
  key: string;
  jobs: FalJob[];
}

type Route = (match: string[], url: URL, body: Buffer, headers: IncomingMessage['headers']) => Answer | Promise<Answer>;

const SERVER_ERROR: Answer = [500, { detail: 'Internal Server Error' }];
const MODERATION = [
  { loc: ['body', 'prompt'], msg: 'Flagged by a content checker.', type: 'content_policy_violation' },
];
const MODEL_ERROR = [{ loc: ['body'], msg: 'Downstream service error', type: 'downstream_service_error' }];
const RETIRED = 'fal-ai/elevenlabs/music';
const EVENTS_PAGE = 50;
const TYPES = { image: 'image/png', video: 'video/mp4', audio: 'audio/mpeg', words: '' };

/** fal's queue, storage, history and billing over real HTTP on loopback. Where fal may bill, it does. */
export async function startFalDouble(
  programs: Programs,
  options: Partial<FalBehaviour> & { seed?: number; longSide?: number; account?: FalAccount } = {},
) {
  const key = options.account?.key ?? `${randomUUID()}:${randomBytes(16).toString('hex')}`;
  const otherAccountKey = `${randomUUID()}:${randomBytes(16).toString('hex')}`;
  /** It signs every address that the double hands out, and must be kept as secret as the key. */
  const signature = randomBytes(16).toString('hex');
  const seller = openSeller(
    {
      rateLimited: [429, { request_id: null, error: 'Queue is full' }],
      serverError: SERVER_ERROR,
      locked: [403, { detail: `User of key ${key} is locked. Reason: Exhausted balance.` }],
    },
    options,
  );
  const { strike } = seller;
  const behaviour: FalBehaviour = seller.controls.behaviour;
  const kit = openMediaKit(programs);
  const mediaFor = mediaMaker(kit);
  const jobs = seller.jobs as Map<string, FalJob>;
  for (const job of options.account?.jobs ?? []) jobs.set(job.id, job);
  const uploads = new Map<string, Upload>();
  const parts = new Map<string, Buffer[]>();
  const uploadTypes = new Map<string, string>();
  const endpoints = endpointsOver(uploads, options.longSide);
  const requests: { method?: string; path: string; headers: IncomingMessage['headers'] }[] = [];

  const webhooks = webhookSender(
    (job) => resultOf(job),
    (job) => strike('webhook', job.input),
  );

  const isOver = (job: FalJob) => Date.now() >= job.endsAt;
  const timedOut = (job: FalJob) => job.endsAt === job.timesOutAt;
  const bill = () => (seller.controls.bill() as FalJob[]).filter((job) => !timedOut(job));
  const dispatchOf = (job: FalJob) => new Date(Math.min(job.startsAt, job.endsAt));
  const unitsOf = ({ product, fault }: FalJob) => (product?.units ?? 0.04) * (fault === 'overbilled' ? 3 : 1);
  const priceOf = (endpoint: string) => listPriceOf(endpoint)[0] * (behaviour.priceFactor ?? 1);
  const appOf = (endpoint: string) => endpoint.split('/').slice(0, 2).join('/');

  function describe(job: FalJob) {
    const url = `${origin}/${appOf(job.endpoint)}/requests/${job.id}`;
    const urls = { response_url: url, status_url: `${url}/status`, cancel_url: `${url}/cancel` };
    return { status: 'IN_QUEUE', request_id: job.id, ...urls, queue_position: 0, logs: null, metrics: {} };
  }

  function resultOf(job: FalJob): [number, Record<string, unknown>, Record<string, string>?] {
    const { product, fault } = job;
    if (job.cancelled) return [499, { detail: 'Request was cancelled', error_type: 'client_cancelled' }];
    if (timedOut(job)) return [504, { detail: 'Request timed out' }, { 'x-fal-request-timeout-type': 'user' }];
    if (fault === 'runner-error' && behaviour.modelFails) return [500, { detail: MODEL_ERROR }];
    if (fault === 'runner-error') {
      const error_type = 'runner_server_error';
      return [500, { detail: 'The runner failed', error_type }, { 'x-fal-error-type': error_type }];
    }
    if (!product || fault === 'content-policy' || fault === 'unbilled-refusal')
      return [422, { detail: job.issues ?? MODERATION }];
    const file = { url: `${origin}/files/${job.id}?signature=${signature}`, content_type: TYPES[product.kind] };
    const output = product.field ? { [product.field]: product.field === 'images' ? [file] : file } : wordsFor(product);
    return [200, output, { 'x-fal-request-id': job.id, 'x-fal-billable-units': `${unitsOf(job)}` }];
  }

  /** Holds a new job back until the account has room for it, or until its deadline to start. */
  function enqueue(job: FalJob, timeoutSeconds: number): void {
    const ends = [...jobs.values()].flatMap((other) => (other === job ? [] : other.endsAt));
    const freeAt = behaviour.concurrency ? ends.sort((a, b) => b - a)[behaviour.concurrency - 1] : undefined;
    if (freeAt > job.startsAt) {
      job.endsAt = freeAt + (job.endsAt - job.startsAt);
      job.startsAt = freeAt;
    }
    const deadline = job.sentAt + timeoutSeconds * 1000;
    if (job.startsAt > deadline) job.endsAt = job.timesOutAt = deadline;
  }

  const submit: Route = ([endpoint = ''], url, body, headers) => {
    const check = endpoints[endpoint];
    if (!check) return [404, { detail: `Application "${endpoint}" not found` }];
    const input = JSON.parse(body.toString());
    const { data: product, error } = check.safeParse(input);
    const issues = error?.issues.map(({ path, message }) => ({
      loc: ['body', ...path],
      msg: message,
      type: 'value_error',
      input,
    }));
    const order = { id: randomUUID(), model: endpoint, endpoint, input, micros: 0, product, issues };
    const answer = seller.sell(order, (job) => [200, describe(job as FalJob), { 'x-fal-request-id': job.id }]);
    const job = jobs.get(order.id);
    if (!job) return answer;
    job.micros = Math.round(unitsOf(job) * priceOf(endpoint) * (behaviour.discountFactor ?? 1) * 1e6);
    enqueue(job, Number(headers['x-fal-request-start-timeout'] ?? Infinity));
    webhooks.register(job, url.searchParams.get('fal_webhook'));
    behaviour.onAccept?.();
    return answer;
  };

  const withJob =
    (answer: (job: FalJob) => Answer): Route =>
    ([app, id = '']) => {
      const job = jobs.get(id);
      const known = job && appOf(job.endpoint) === app && !(job.fault === 'expired' && isOver(job));
      return known ? answer(job) : [404, { status: 'NOT_FOUND' }];
    };

  const status = withJob((job) => {
    const fault = strike('status', job.input);
    if (fault) return fault === 'status-drop' ? 'drop' : SERVER_ERROR;
    if (!isOver(job))
      return [202, { ...describe(job), status: Date.now() < job.startsAt ? 'IN_QUEUE' : 'IN_PROGRESS' }];
    const [code, { error_type }] = resultOf(job);
    const saysSo = code !== 200 && (code < 500 || error_type);
    return [
      200,
      { ...describe(job), status: 'COMPLETED', ...(saysSo && { error: `Failed with ${code}`, error_type }) },
    ];
  });

  const result = withJob((job) => {
    if (strike('result', job.input)) return SERVER_ERROR;
    return isOver(job) ? resultOf(job) : [400, { detail: 'Request is still in progress' }];
  });

  const cancel = withJob((job) => {
    if (isOver(job)) return [400, { status: 'ALREADY_COMPLETED' }];
    job.cancelled = Date.now() < job.startsAt ? 'queued' : 'running';
    job.endsAt = Date.now();
    return job.cancelled === 'queued' ? [200, { status: 'OK' }] : [202, { status: 'CANCELLATION_REQUESTED' }];
  });

  const history: Route = (_match, { searchParams: query }) => {
    if (strike('history')) return [500, { error: { type: 'server_error', message: 'An unexpected error occurred' } }];
    const [limit, from] = [Number(query.get('limit') ?? 50), Number(query.get('cursor') ?? 0)];
    if (!query.get('endpoint_id') || limit > 100)
      return [400, { error: { type: 'validation_error', message: 'Invalid' } }];
    const start = Date.parse(query.get('start') ?? '') || Date.now() - 24 * 3600_000;
    const listed = [...jobs.values()]
      .filter((job) => job.endpoint === query.get('endpoint_id') && dispatchOf(job).getTime() >= start)
      .filter((job) => job.endsAt + behaviour.historyLagMs <= Date.now())
      .filter((job) => job.endsAt < (Date.parse(query.get('end') ?? '') || Infinity))
      .sort((a, b) => b.endsAt - a.endsAt);
    const items = listed.slice(from, from + limit).map((job) => ({
      request_id: job.id,
      endpoint_id: job.endpoint,
      sent_at: dispatchOf(job),
      started_at: dispatchOf(job),
      ended_at: new Date(job.endsAt),
      status_code: resultOf(job)[0],
      ...(query.get('expand') === 'payloads' && { json_input: job.input, json_output: resultOf(job)[1] }),
    }));
    const has_more = from + limit < listed.length;
    return [200, { items, has_more, next_cursor: has_more ? `${from + limit}` : null }];
  };

  const billingEvents: Route = (_match, { searchParams: query }) => {
    if (!behaviour.admin) return [403, { error: { type: 'authorization_error', message: 'Access denied' } }];
    const start = Date.parse(query.get('start') ?? '') || Date.now() - 24 * 3600_000;
    const end = Date.parse(query.get('end') ?? '') || Date.now() + 1;
    if (end - start > 90 * 24 * 3600_000) return [400, { error: { type: 'validation_error', message: 'Invalid' } }];
    const listed = bill()
      .filter((job) => job.id === (query.get('request_id') ?? job.id))
      .filter((job) => isOver(job) && job.endsAt >= start && job.endsAt < end);
    const from = Number(query.get('cursor') ?? 0);
    const billing_events = listed.slice(from, from + EVENTS_PAGE).map((job) => ({
      request_id: job.id,
      endpoint_id: job.endpoint,
      timestamp: new Date(job.endsAt),
      cost_total: (job.micros ?? unitsOf(job) * priceOf(job.endpoint) * 1e6) / 1e6,
    }));
    const has_more = from + EVENTS_PAGE < listed.length;
    return [200, { billing_events, has_more, next_cursor: has_more ? `${from + EVENTS_PAGE}` : null }];
  };

  /** A list with an item for each endpoint that is asked about. */
  const byEndpoint =
    (field: string, itemFor: (endpoint_id: string) => object): Route =>
    (_match, { searchParams: query }) => {
      const ids = query.getAll('endpoint_id').flatMap((each) => each.split(','));
      if (ids.some((id) => !endpoints[id] && id !== RETIRED))
        return [404, { error: { type: 'not_found', message: 'Endpoint(s) not found' } }];
      const items = ids.map((endpoint_id) => ({ endpoint_id, ...itemFor(endpoint_id) }));
      return [200, { [field]: items, has_more: false, next_cursor: null }];
    };

  const pricing = byEndpoint('prices', (id) => ({
    unit_price: priceOf(id),
    unit: listPriceOf(id)[1],
    currency: 'USD',
  }));

  const models = byEndpoint('models', (id) => {
    if (id === RETIRED) return { metadata: { status: 'deprecated' } };
    const requestBody = { content: { 'application/json': { schema: { $ref: '#/components/schemas/Input' } } } };
    const components = { schemas: { Input: z.toJSONSchema(endpoints[id], { io: 'input' }) } };
    const openapi = { openapi: '3.0.4', paths: { [`/${id}`]: { post: { requestBody } } }, components };
    return { metadata: { status: 'active' }, openapi };
  });

  const download: Route = async ([id = ''], url) => {
    const job = jobs.get(id);
    if (!job?.product) return [404, { detail: 'Not found' }];
    const fault = strike('download', job.input);
    if (fault === 'download-500') return SERVER_ERROR;
    if (fault === 'download-404') return [404, { detail: 'Not found' }];
    if (fault === 'download-redirect')
      return [302, {}, { location: behaviour.redirectTo ?? url.pathname + url.search }];
    const flaw = (['black', 'frozen', 'unusable'] as Flaw[]).find((each) => each === job.fault);
    return [
      200,
      await mediaFor(job.product, flaw),
      { 'content-type': TYPES[job.product.kind], ...(fault && { cut: 'yes' }) },
    ];
  };

  const initiate: Route = (_match, _url, body) => {
    const id = randomUUID();
    uploadTypes.set(id, JSON.parse(body.toString()).content_type);
    parts.set(id, []);
    return [200, { upload_url: `${origin}/uploads/${id}?signature=${signature}`, file_url: `${origin}/inputs/${id}` }];
  };

  async function keep(id: string, bytes: Buffer): Promise<Answer> {
    if (strike('upload')) return SERVER_ERROR;
    await writeFile(kit.pathOf(id), bytes);
    const { duration = 0, picture } = (await probe(programs, kit.pathOf(id), id).catch(() => undefined)) ?? {};
    const facts = { seconds: toSeconds(duration), width: picture?.width ?? 0, height: picture?.height ?? 0 };
    uploads.set(`${origin}/inputs/${id}`, { type: uploadTypes.get(id) ?? '', bytes, ...facts });
    return [200, {}];
  }

  const keepPart: Route = ([id = '', number], _url, body) => {
    parts.get(id)?.push(body);
    return [200, { partNumber: Number(number), etag: `part-${number}` }];
  };

  const joinParts: Route = ([id = ''], _url, body) => {
    const named = JSON.parse(body.toString()).parts.map(({ partNumber }) => parts.get(id)?.[partNumber - 1]);
    return keep(id, Buffer.concat(named));
  };

  const routes: [pattern: RegExp, needs: 'key' | 'signature', Route][] = [
    [/^GET \/files\/([^/]+)$/, 'signature', download],
    [/^PUT \/uploads\/([^/]+)$/, 'signature', ([id = ''], _url, body) => keep(id, body)],
    [/^PUT \/uploads\/([^/]+)\/(\d+)$/, 'signature', keepPart],
    [/^POST \/uploads\/([^/]+)\/complete$/, 'signature', joinParts],
    [/^POST \/storage\/upload\/initiate(?:-multipart)?$/, 'key', initiate],
    [/^GET \/v1\/models\/requests\/by-endpoint$/, 'key', history],
    [/^GET \/v1\/models\/billing-events$/, 'key', billingEvents],
    [/^GET \/v1\/models\/pricing$/, 'key', pricing],
    [/^GET \/v1\/models$/, 'key', models],
    [/^GET \/([^/]+\/[^/]+)\/requests\/([^/]+)\/status$/, 'key', status],
    [/^GET \/([^/]+\/[^/]+)\/requests\/([^/]+)$/, 'key', result],
    [/^PUT \/([^/]+\/[^/]+)\/requests\/([^/]+)\/cancel$/, 'key', cancel],
    [/^POST \/(.+)$/, 'key', submit],
  ];

  async function answer(request: IncomingMessage): Promise<Answer> {
    const url = new URL(request.url ?? '', origin);
    const body = await buffer(request).catch(() => undefined);
    if (!body) return 'drop';
    if (url.pathname === '/.well-known/jwks.json') return [200, webhooks.keySet];
    const input = request.method === 'GET' && uploads.get(url.href);
    if (input) return [200, input.bytes, { 'content-type': input.type }];
    requests.push({ method: request.method, path: url.pathname, headers: request.headers });
    for (const [pattern, needs, route] of routes) {
      const match = pattern.exec(`${request.method} ${url.pathname}`);
      if (!match) continue;
      // Another account has no jobs, and sees none of this one's.
      if (request.headers.authorization === `Key ${otherAccountKey}`)
        return route === history ? [200, { items: [], has_more: false }] : [404, { status: 'NOT_FOUND' }];
      if (needs === 'key' && request.headers.authorization !== `Key ${key}`) return [401, { detail: 'Invalid key' }];
      if (needs === 'signature' && url.searchParams.get('signature') !== signature)
        return [403, { detail: 'Unsigned' }];
      return route(match.slice(1), url, body, request.headers);
    }
    return [405, { detail: 'Method Not Allowed' }];
  }

  const { origin, close } = await serveAnswers(answer);

  return {
    ...seller.controls,
    key,
    otherAccountKey,
    signature,
    origin,
    env: { FAL_KEY: key, FAL_BASE_URL: origin },
    /** May be changed at any time. */
    behaviour,
    requests,
    uploads,
    webhooks,
    jobs: () => [...jobs.values()],
    bill,
    async close() {
      webhooks.stop();
      await close();
      kit.close();
    },
  };
}

export type FalDouble = Awaited<ReturnType<typeof startFalDouble>>;
