import { afterEach, beforeEach, expect, test } from 'vitest';
import { z } from 'zod';
import { askModel, languageModel } from '../../adapters/llm/ask.ts';
import { fewestTokensIn } from '../../adapters/llm/cut-prompt.ts';
import { strictSchemaOf } from '../../adapters/llm/strict-schema.ts';
import { parseEnv } from '../../stack/env.ts';
import { type OpenAiDouble, startOpenAiDouble, strictModeProblems } from '../support/openai-double.ts';

const schema = z.object({ score: z.int().min(1).max(10), notes: z.string().optional() });
let server: OpenAiDouble;

beforeEach(async () => {
  server = await startOpenAiDouble();
});
afterEach(() => server.close());

const ask = (prompt = {}, env = {}, turn = {}) =>
  askModel(languageModel(parseEnv({ ...server.env, ...env }), turn), {
    name: 'verdict',
    schema,
    instructions: 'Score it.',
    content: ['A take'],
    ...prompt,
  });

test('no model is configured until there is a key or an address', () => {
  expect(languageModel(parseEnv({ OPENAI_API_KEY: ' ', GREENLIGHT_PLANNER_MODEL: 'any' }))).toBeUndefined();
  expect(languageModel(parseEnv({ OPENAI_BASE_URL: server.env.OPENAI_BASE_URL }))).toBeDefined();
});

test('a reply comes back typed, with its nulls dropped and its tokens counted', async () => {
  server.queue.push({ json: { score: 7, notes: null } });

  const { value, usage } = await ask({ content: ['A take', { image: Uint8Array.of(1, 2, 3), type: 'image/png' }] });

  expect(value).toStrictEqual({ score: 7 });
  expect(usage).toMatchObject({ model: 'double-1', calls: 1, outputTokens: 6 });
  expect(server.requests[0].messages[1].content[1].image_url.url).toBe('data:image/png;base64,AQID');
});

test('an invalid reply is sent back once, with what is wrong', async () => {
  server.queue.push({ json: { score: 11 } }, { json: { score: 9 } });

  expect(await ask()).toMatchObject({ value: { score: 9 }, usage: { calls: 2 } });
  expect(server.requests[1].messages.at(-1).content).toMatch(/score: Too big/);
});

test('there is no second repair round', async () => {
  server.queue.push({ content: '{"score":' }, { json: { score: 2 } }, { json: { score: 9 } });

  const { failure, usage } = await ask({ check: ({ score }) => (score < 5 ? ['Too harsh'] : []) });

  expect(failure).toEqual({ kind: 'invalid', reason: expect.stringContaining('Too harsh') });
  expect(usage.calls).toBe(2);
});

test.each([
  [{ refusal: 'I cannot help with that' }, 'refused'],
  [{ content: '', finish: 'content_filter' }, 'refused'],
  [{ content: '{"score": 7}', finish: 'length' }, 'truncated'],
])('%j is a failure whose tokens still count', async (turn, kind) => {
  server.queue.push(turn);

  const { failure, usage } = await ask();

  expect(failure.kind).toBe(kind);
  expect(usage.inputTokens).toBeGreaterThan(0);
});

test("Gemini's content filter, which sends no message, is a refusal", async () => {
  server.traits.server = 'gemini';
  server.queue.push({ content: '', finish: 'content_filter' });

  expect(await ask()).toMatchObject({ failure: { kind: 'refused' }, usage: { calls: 1 } });
});

test.each(['gemini', 'vllm-2025'])(
  'the words of an error reach the user, though %s gives it another shape',
  async (name) => {
    server.traits.server = name;
    server.queue.push({ status: 403, message: 'Billing is off for this project.' });

    expect((await ask()).failure.reason).toContain('Billing is off');
  },
);

test.each(['openai', 'gemini'])('a wrong key, model or address at %s is named, and is not retried', async (name) => {
  server.traits.server = name;
  const wrong = {
    OPENAI_API_KEY: 'mistyped',
    GREENLIGHT_PLANNER_MODEL: 'gpt-0',
    OPENAI_BASE_URL: server.env.OPENAI_BASE_URL.replace('/v1', ''),
  };

  for (const [setting, value] of Object.entries(wrong)) {
    expect((await ask({}, { [setting]: value })).failure).toEqual({
      kind: 'configuration',
      reason: expect.stringContaining(setting),
    });
  }
  expect(server.requests).toHaveLength(3);
});

test('a passing fault is retried, and a lasting one is an outage', async () => {
  server.queue.push({ status: 429, code: 'rate_limit_exceeded' }, { json: { score: 5 } });
  expect((await ask()).value).toEqual({ score: 5 });

  expect((await ask()).failure.kind).toBe('outage');
});

test('a server that never answers is given up on', async () => {
  server.queue.push({ hang: true });

  expect((await ask({}, { GREENLIGHT_MODEL_TIMEOUT_SECONDS: '0.2' })).failure).toEqual({
    kind: 'outage',
    reason: 'The model did not answer within 0.2 s.',
  });
});

test.each([
  ['an account with no credit', { status: 429, code: 'insufficient_quota' }, 'configuration'],
  ['a server that asks for an hour', { status: 429, retryAfterSeconds: 3600 }, 'outage'],
])('%s is not waited for', async (_, turn, kind) => {
  server.queue.push(turn, { json: { score: 5 } });

  expect([(await ask()).failure.kind, server.requests.length]).toEqual([kind, 1]);
});

test('the timeout holds while waiting to retry', async () => {
  server.queue.push({ status: 429, retryAfterSeconds: 59 });

  expect((await ask({}, { GREENLIGHT_MODEL_TIMEOUT_SECONDS: '0.2' })).failure.reason).toMatch(/within 0.2 s/);
});

test.each(['ignored', 'refused'])('where response_format is %s, the prompt gives the shape', async (responseFormat) => {
  Object.assign(server.traits, { responseFormat });
  server.queue.push({ json: { score: 7, notes: 'Less {glare}' } });

  expect(await ask()).toMatchObject({ value: { score: 7, notes: 'Less {glare}' }, usage: { calls: 1 } });
});

test.each([
  ['max', {}, ['max', 'xhigh']],
  ['max', { levels: ['high'] }, ['max', 'xhigh', 'high']],
  ['none', {}, ['none', 'low']],
  ['high', { server: 'ollama', levels: [] }, ['high', undefined]],
])('the thinking level %s, refused by %j, gives way to the nearest', async (thinking, traits, tried) => {
  Object.assign(server.traits, traits);
  server.queue.push({ json: { score: 11 } }, { json: { score: 7 } });

  expect(await ask({}, {}, { thinking })).toMatchObject({ value: { score: 7 }, usage: { calls: 2 } });
  expect(server.requests.map(({ reasoning_effort }) => reasoning_effort)).toEqual([...tried, tried.at(-1)]);
});

test("vLLM's refusal of a reply limit that its context cannot hold costs neither the call nor the thinking level", async () => {
  Object.assign(server.traits, { server: 'vllm', contextTokens: 16_384 });
  server.queue.push({ json: { score: 7 } });

  expect(await ask({}, {}, { thinking: 'high' })).toMatchObject({ value: { score: 7 }, thinking: 'high' });
});

const ofTokens = (tokens) => ({ content: ['Why '.repeat(tokens)] });

test.each([
  ['ollama', 4200],
  ['ollama-2025', 4200],
  ['ollama-2025', 9000],
  ['llama.cpp', 4200],
  ['vllm', 4200],
  [undefined, 4200],
])('on %s, a prompt of %i tokens in a context of 4,096 gives no reply, and the cure', async (name, tokens) => {
  Object.assign(server.traits, { server: name, contextTokens: 4096 });
  server.queue.push({ json: { score: 7 } });

  expect((await ask(ofTokens(tokens))).failure).toEqual({
    kind: 'context',
    reason: expect.stringMatching(/^The model's context is too small.*OLLAMA_CONTEXT_LENGTH/),
  });
});

test('a repair that pushed the request out of the context is not used', async () => {
  Object.assign(server.traits, { server: 'ollama', contextTokens: 4096 });
  server.queue.push({ content: 'Well '.repeat(300) }, { json: { score: 7 } });
  const instructions = 'Why '.repeat(3400);

  expect(await ask({ instructions, ...ofTokens(300) })).toMatchObject({
    failure: { kind: 'context' },
    usage: { calls: 2 },
  });
});

test.each([{ server: 'ollama', contextTokens: 4096 }, { promptTokens: () => 0 }, { promptTokens: () => 100 }])(
  'a prompt that fits is not taken for a cut one on %j',
  async (traits) => {
    Object.assign(server.traits, traits);
    server.queue.push({ json: { score: 11 } }, { json: { score: 7 } });

    expect((await ask(ofTokens(3000))).value).toEqual({ score: 7 });
  },
);

test('a server that counts low, or differently from one call to the next, is not taken to have cut a prompt', async () => {
  const shares = [2, 1];
  server.traits.promptTokens = (kept) => kept * (shares.shift() ?? 0.5);
  server.queue.push({ json: { score: 11 } }, { json: { score: 7 } }, { json: { score: 8 } });

  expect(await ask(ofTokens(3000))).toMatchObject({ value: { score: 7 }, usage: { calls: 2 } });
  expect(await ask(ofTokens(3000))).toMatchObject({ value: { score: 8 }, usage: { calls: 2 } });
});

test('a prompt that happens to be as long as a full context is read whole by a larger one', async () => {
  Object.assign(server.traits, { server: 'ollama', contextTokens: 32_768 });
  server.queue.push({ json: { score: 7 } }, { json: { score: 8 } });
  const ofWords = (words) => ({ content: ['why '.repeat(words)] });
  const { tokensRead } = await ask(ofWords(3000));

  expect(await ask(ofWords(3000 + 4096 - tokensRead))).toMatchObject({ value: { score: 8 }, tokensRead: 4096 });
});

test('a contraction may be a single token', () => {
  expect(fewestTokensIn([{ role: 'user', content: " don't".repeat(100) }])).toBeLessThanOrEqual(100);
});

test('the strict-mode check refuses what OpenAI refuses', () => {
  const problemsOf = (field) => strictModeProblems(strictSchemaOf(z.object({ field }))).join();
  const words = z.string();
  const [a, b] = [z.literal('a'), z.literal('b')];
  const nested = (levels) => (levels ? z.object({ inner: nested(levels - 1) }) : words);

  expect(strictModeProblems(z.toJSONSchema(schema, { io: 'input' }))).toEqual(
    expect.arrayContaining(['Every field must be required', 'additionalProperties must be false']),
  );
  expect(strictModeProblems({ anyOf: [] })).toContain('The root must be an object');
  expect(problemsOf(z.union([z.object({ words, by: a }), z.object({ words, by: b })]))).toMatch(/first keys/);
  expect(problemsOf(z.union([z.object({ by: a, words }), z.object({ by: b, words })]))).toBe('');
  expect([problemsOf(nested(9)), problemsOf(nested(10))]).toEqual(['', expect.stringMatching(/depth of 11/)]);
  expect(problemsOf(z.enum(Array.from({ length: 1001 }, (_, index) => `${index}`)))).toMatch(/enumValues/);
});
