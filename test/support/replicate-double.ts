import { createHash, createHmac, randomBytes, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import type { Programs } from '../../config/settings.ts';
import { type Answer, serveAnswers } from './answers.ts';
import { type Flaw, fitted, mediaMaker, type Product } from './fal-endpoints.ts';
import { openMediaKit } from './media.ts';
import { openSeller, type SellerBehaviour, type SoldJob } from './seller.ts';
import { postWebhook, webhookDeliveries } from './webhook-deliveries.ts';

type Prediction = SoldJob & { product: Product; version: string };

const HOUR_MS = 3600_000;
const PAGE = 100;
/** The one version of `acme/sketch`, a community model. */
export const SKETCH_VERSION = 'ab'.repeat(32);

const problem = (status: number, title: string, detail: string, more = {}): Answer => [
  status,
  { title, detail, status, ...more },
];
const NOT_FOUND = problem(404, 'Not found', 'The requested resource could not be found.');
const ERRORS = {
  rateLimited: problem(429, 'Too Many Requests', 'Request was throttled.', { retry_after: 1 }),
  serverError: problem(500, 'Internal server error', 'Internal server error'),
  locked: problem(402, 'Insufficient credit', 'You have insufficient credit to run this model.'),
};

const MODERATED = 'The input or output was flagged as sensitive. (E005) (a1b2c3)';
/** The faults that fail a job, none of which a public model bills. */
const FAILURES = {
  'runner-error': 'Service is temporarily unavailable. (E004) (a1b2c3)',
  'content-policy': MODERATED,
  'unbilled-refusal': MODERATED,
};

const createBody = z.strictObject({
  version: z.string().optional(),
  input: z.looseObject({}),
  webhook: z.url().optional(),
  webhook_events_filter: z.array(z.enum(['start', 'output', 'logs', 'completed'])).optional(),
});

/** Each model's input, and what it makes of it. Written from Replicate's schemas, not from ours. */
function modelsOver(files: Map<string, { aspect?: string }>, longSide: number) {
  const image = z.string().refine((address) => files.get(address)?.aspect, 'No image could be read at this address');
  const sizeOf = (aspect: string, first?: string) => fitted(files.get(first ?? '')?.aspect ?? aspect, longSide);
  const ratios = ['match_input_image', '1:1', '2:3', '3:2', '3:4', '4:3', '4:5', '5:4', '9:16', '16:9', '21:9'];
  return {
    'google/nano-banana-2.1': {
      input: z.object({
        prompt: z.string(),
        image_input: z.array(image).max(14).default([]),
        aspect_ratio: z.enum(ratios).default('match_input_image'),
        resolution: z.enum(['1K', '2K', '4K']).default('1K'),
        output_format: z.enum(['jpg', 'png']).default('jpg'),
      }),
      make: ({ aspect_ratio, image_input, resolution }) => ({
        kind: 'image',
        size: aspect_ratio.includes(':') ? sizeOf(aspect_ratio) : sizeOf('1:1', image_input[0]),
        micros: { '1K': 33_600, '2K': 50_400, '4K': 113_400 }[resolution],
      }),
    },
    'kwaivgi/kling-v3-video': {
      input: z.object({
        prompt: z.string().max(2500),
        start_image: image.optional(),
        end_image: image.optional(),
        mode: z.enum(['standard', 'pro']).default('pro'),
        aspect_ratio: z.enum(['16:9', '9:16', '1:1']).default('16:9'),
        duration: z.int().min(3).max(15).default(5),
        generate_audio: z.boolean().default(false),
      }),
      make: ({ start_image, mode, aspect_ratio, duration, generate_audio }) => ({
        kind: 'video',
        seconds: duration,
        size: sizeOf(aspect_ratio, start_image),
        silent: !generate_audio,
        micros: duration * (mode === 'pro' ? 224_000 : 168_000) * (generate_audio ? 1.5 : 1),
      }),
    },
    'acme/sketch': {
      version: SKETCH_VERSION,
      input: z.object({ text: z.string() }),
      make: () => ({ kind: 'image', size: sizeOf('1:1'), micros: 2000 }),
    },
  };
}

/** Replicate's predictions, files and models over real HTTP on loopback. */
export async function startReplicateDouble(
  programs: Programs,
  { longSide = 320, ...options }: Partial<SellerBehaviour> & { seed?: number; longSide?: number } = {},
) {
  const [key, otherAccountKey] = [0, 1].map(() => `r8_${randomBytes(18).toString('hex')}`);
  const webhookKey = randomBytes(24);
  const seller = openSeller(ERRORS, options);
  const { behaviour } = seller.controls;
  const jobs = seller.jobs as Map<string, Prediction>;
  const kit = openMediaKit(programs);
  const mediaFor = mediaMaker(kit);
  const files = new Map<string, { aspect?: string; described: object }>();
  const models = modelsOver(files, longSide);
  const requests: { method?: string; path: string; headers: IncomingMessage['headers'] }[] = [];

  const isOver = (job: SoldJob) => Date.now() >= job.endsAt;
  const isErased = (job: SoldJob) => Date.now() >= job.endsAt + (job.fault === 'expired' ? 0 : HOUR_MS);

  function statusOf(job: SoldJob) {
    if (job.cancelled) return 'canceled';
    if (isOver(job)) return FAILURES[job.fault] ? 'failed' : 'succeeded';
    return Date.now() < job.startsAt ? 'starting' : 'processing';
  }

  function describe(job: Prediction, status = statusOf(job)) {
    const get = `${origin}/v1/predictions/${job.id}`;
    const file = `${origin}/delivery/${job.id}`;
    const started = status !== 'starting' && job.cancelled !== 'queued';
    const erased = status !== 'starting' && isErased(job);
    const output = job.version === 'hidden' ? file : [file];
    return {
      id: job.id,
      model: job.model,
      version: job.version,
      status,
      input: erased ? {} : job.input,
      output: status === 'succeeded' && !erased ? output : null,
      error: status === 'failed' ? FAILURES[job.fault] : null,
      data_removed: erased,
      source: 'api',
      created_at: new Date(job.sentAt),
      ...(started && { started_at: new Date(job.startsAt) }),
      urls: { get, cancel: `${get}/cancel`, web: `${origin}/p/${job.id}` },
    };
  }

  const webhooks = webhookDeliveries((job: Prediction) => {
    const [id, timestamp, body] = [randomUUID(), `${Math.floor(Date.now() / 1000)}`, JSON.stringify(describe(job))];
    const signature = createHmac('sha256', webhookKey).update(`${id}.${timestamp}.${body}`).digest('base64');
    const signed = { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
    return postWebhook(job.webhook, { 'content-type': 'application/json', ...signed }, body);
  });

  function invalid({ issues }: z.ZodError): Answer {
    const invalid_fields = issues.map(({ path, message }) => ({ field: path.join('.'), description: message }));
    const detail = invalid_fields.map(({ field, description }) => `- ${field}: ${description}\n`).join('');
    return problem(422, 'Input validation failed', detail, { invalid_fields });
  }

  function create({ match: [official], body }): Answer | Promise<Answer> {
    const { data: asked, error } = createBody.safeParse(JSON.parse(body));
    if (error) return invalid(error);
    const [name, version] = (official ?? asked.version ?? '').split(':');
    const model = models[name];
    if (version && model?.version !== version)
      return problem(422, 'Invalid version or not permitted', 'The specified version does not exist');
    if (!model || model.version !== version) return NOT_FOUND;
    const checked = z.object({ input: model.input }).safeParse(asked);
    if (checked.error) return invalid(checked.error);

    const { micros, ...product } = model.make(checked.data.input);
    const { input, webhook } = asked;
    const order = { id: randomUUID(), model: name, version: version ?? 'hidden', input, micros, product, webhook };
    const answer = seller.sell(order, (job) => [201, describe(job as Prediction, 'starting')]);
    if (webhook && jobs.has(order.id)) webhooks.schedule(jobs.get(order.id), seller.strike('webhook', input));
    return answer;
  }

  const withJob =
    (answer: (job: Prediction) => Answer | Promise<Answer>) =>
    ({ match: [id] }) =>
      jobs.has(id) ? answer(jobs.get(id)) : NOT_FOUND;

  const get = withJob((job) => {
    const fault = seller.strike('status', job.input) ?? seller.strike('result', job.input);
    if (fault) return fault === 'status-drop' ? 'drop' : ERRORS.serverError;
    return [200, describe(job)];
  });

  const cancel = withJob((job) => {
    if (!isOver(job)) {
      job.cancelled = Date.now() < job.startsAt ? 'queued' : 'running';
      job.endsAt = Date.now();
    }
    return [200, describe(job)];
  });

  const download = withJob(async (job) => {
    if (statusOf(job) !== 'succeeded' || isErased(job)) return NOT_FOUND;
    const flaw = (['black', 'frozen', 'unusable'] as Flaw[]).find((each) => each === job.fault);
    const type = job.product.kind === 'image' ? 'image/png' : 'video/mp4';
    return seller.serveFile(job, await mediaFor(job.product, flaw), type);
  });

  function list({ url }): Answer {
    if (seller.strike('history')) return ERRORS.serverError;
    const query = url.searchParams;
    const [after, before] = [Date.parse(query.get('created_after')), Date.parse(query.get('created_before'))];
    const listed = [...jobs.values()]
      .filter(({ sentAt }) => !(sentAt < after || sentAt >= before) && sentAt + behaviour.historyLagMs <= Date.now())
      .reverse();
    const from = Number(query.get('cursor') ?? 0);
    query.set('cursor', from + PAGE);
    const results = listed.slice(from, from + PAGE).map((job) => describe(job));
    return [200, { previous: null, next: from + PAGE < listed.length ? url.href : null, results }];
  }

  async function createFile({ body, request }): Promise<Answer> {
    if (seller.strike('upload')) return ERRORS.serverError;
    const form = await new Response(body, { headers: { 'content-type': request.headers['content-type'] } }).formData();
    const content = form.get('content') as File;
    const [id, bytes] = [randomUUID(), Buffer.from(await content.arrayBuffer())];
    await writeFile(kit.pathOf(id), bytes);
    const { kind, picture } = (await probe(programs, kit.pathOf(id), id).catch(() => undefined)) ?? {};
    const described = {
      id,
      content_type: content.type,
      size: bytes.length,
      checksums: { sha256: createHash('sha256').update(bytes).digest('hex') },
      urls: { get: `${origin}/v1/files/${id}` },
    };
    files.set(described.urls.get, {
      described,
      ...(kind === 'image' && { aspect: `${picture.width}:${picture.height}` }),
    });
    return [201, described];
  }

  function describeModel({ match: [name, version] }): Answer {
    const model = models[name];
    if (!model || (version && version !== model.version)) return NOT_FOUND;
    const openapi_schema = { components: { schemas: { Input: z.toJSONSchema(model.input, { io: 'input' }) } } };
    const latest_version = { id: model.version ?? 'cd'.repeat(32), openapi_schema };
    return [200, version ? latest_version : { is_official: !model.version, visibility: 'public', latest_version }];
  }

  const routes = [
    [/^GET \/delivery\/([^/]+)$/, download],
    [/^GET \/v1\/account$/, () => [200, { type: 'user', username: 'tester', name: 'Tester' }]],
    [/^GET \/v1\/webhooks\/default\/secret$/, () => [200, { key: `whsec_${webhookKey.toString('base64')}` }]],
    [/^POST \/v1\/(?:models\/([^/]+\/[^/]+)\/)?predictions$/, create],
    [/^GET \/v1\/predictions$/, list],
    [/^GET \/v1\/predictions\/([^/]+)$/, get],
    [/^POST \/v1\/predictions\/([^/]+)\/cancel$/, cancel],
    [/^POST \/v1\/files$/, createFile],
    [/^GET \/v1\/files\/[^/]+$/, ({ url }) => (files.has(url.href) ? [200, files.get(url.href).described] : NOT_FOUND)],
    [/^GET \/v1\/models\/([^/]+\/[^/]+)(?:\/versions\/(\w+))?$/, describeModel],
  ] as const;

  const { origin, close } = await serveAnswers(async (request) => {
    const url = new URL(request.url ?? '', origin);
    const body = await buffer(request).catch(() => undefined);
    if (!body) return 'drop';
    const { method, headers } = request;
    requests.push({ method, path: url.pathname, headers });
    const [pattern, route] = routes.find(([each]) => each.test(`${method} ${url.pathname}`)) ?? [];
    // Another account has no jobs, and sees none of this one's.
    if (headers.authorization === `Bearer ${otherAccountKey}`)
      return route === list ? [200, { next: null, results: [] }] : NOT_FOUND;
    if (route !== download && headers.authorization !== `Bearer ${key}`)
      return problem(401, 'Unauthenticated', 'You did not pass a valid authentication token');
    return route ? route({ match: pattern.exec(`${method} ${url.pathname}`).slice(1), url, body, request }) : NOT_FOUND;
  });

  return {
    ...seller.controls,
    bill: () => seller.controls.bill().filter((job) => job.cancelled || !FAILURES[job.fault]),
    key,
    otherAccountKey,
    origin,
    env: { REPLICATE_API_TOKEN: key, REPLICATE_BASE_URL: origin },
    requests,
    async close() {
      webhooks.stop();
      await close();
      kit.close();
    },
  };
}
