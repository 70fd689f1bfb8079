import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { analyse } from '../../activities/projects/analysers.ts';
import { fetchModel } from '../../adapters/speech/model-file.ts';
import { transcribe as transcribeAsset } from '../../adapters/speech/transcribe.ts';
import { joinWords } from '../../domain/projects/transcript.ts';
import { toSeconds } from '../../domain/time.ts';
import { parseEnv } from '../../stack/env.ts';
import { openMediaKit, toneDuring } from '../support/media.ts';

const kit = openMediaKit(inject('settings').programs);
afterAll(kit.close);

const talk = kit.audio('talk.wav', { seconds: 6, sound: toneDuring([[0.5, 2]]) }).then(kit.asset);
const transcribe = async (env, asset = talk) =>
  analyse({ ...kit.services, env: parseEnv(env) }, await asset, 'transcript');
const timed = ({ words }) => words.map(({ text, start, end }) => [text, toSeconds(start), toSeconds(end)]);
const HELLO = [
  ['Hello,', 0.5, 1],
  ['world.', 1.25, 2],
];

async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    answer(response, requests.length, requests.at(-1));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const json =
  (body, status = 200) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
const formOf = ({ body, headers }) => new Response(body, { headers }).formData();

/** Stands in for whisper-cli, writing what its `-oj` option does, which escapes no line break. */
function whisperCli(name, segments) {
  const transcription = segments.map(([text, from, to]) => ({ offsets: { from, to }, text }));
  const report = JSON.stringify({ result: { language: 'en' }, transcription }).replaceAll('\\n', '\n');
  const script = `#!${process.execPath}
    const [fs, args] = [require('node:fs'), process.argv.slice(2)];
    if (args.includes('--help')) process.exit(0);
    fs.writeFileSync(__filename + '.args', args.join(' '));
    fs.writeFileSync(args[args.indexOf('-of') + 1] + '.json', ${JSON.stringify(report)});`;
  mkdirSync(kit.pathOf(name));
  writeFileSync(kit.pathOf(`${name}/whisper-cli`), script, { mode: 0o755 });
  writeFileSync(kit.pathOf(`${name}/ggml-base.bin`), 'lmgg');
  return kit.pathOf(name);
}

test('whisper.cpp on PATH gives words, without the sounds that it names or what it imagines in silence', async () => {
  const heard = [
    ['', 0, 500],
    [' Hello,\n', 500, 1000],
    [' [MUSIC]', 1000, 1050],
    [' [', 1050, 1060],
    [' Applause', 1060, 1090],
    [' ]', 1090, 1100],
    [' (door', 1100, 1200],
    [' closes)', 1200, 1250],
    [' world.', 1250, 2000],
    [' Thanks', 4000, 5000],
  ];
  const folder = whisperCli('english', heard);
  const transcript = await transcribe({ PATH: folder, GREENLIGHT_WHISPER_MODELS: folder });
  expect([transcript.language, timed(transcript)]).toEqual(['en', HELLO]);
  expect(readFileSync(`${folder}/whisper-cli.args`, 'utf8')).toMatch(/ggml-base\.bin .*-l auto .*-ml 1 -sow/);
});

test('a Japanese sentence that whisper.cpp gives as one word is split, and laid over its sound', async () => {
  const folder = whisperCli('japanese', [['今日は晴れです。', 0, 4000]]);
  const { words, untimed } = await transcribe({ PATH: folder, GREENLIGHT_WHISPER_MODELS: folder });
  expect([words.length > 2, joinWords(words), untimed]).toEqual([true, '今日は晴れです。', true]);
  expect(toSeconds(words.at(-1).end)).toBeCloseTo(2, 0);
});

test('a model is fetched by name once, from where it broke off, and whisper.cpp is installed after it', async () => {
  const { url, requests } = await serve((response, nth) => {
    if (nth === 1) response.end('<html>Sign in</html>');
    else if (nth === 2)
      response.writeHead(200, { 'content-length': 10 }).write('lmgg ', () => setTimeout(() => response.destroy(), 100));
    else if (nth === 3) response.writeHead(503).end();
    else response.writeHead(206, { 'content-length': 5, 'content-range': 'bytes 5-9/10' }).end('model');
  });
  const program = `${whisperCli('fetching', [[' Hi', 500, 900]])}/whisper-cli`;
  const env = parseEnv({
    PATH: kit.pathOf('nothing'),
    GREENLIGHT_WHISPER_MODELS: url,
    GREENLIGHT_WHISPER_MODEL: 'tiny.en',
  });
  const [installWhisper, report] = [vi.fn(async () => program), vi.fn()];
  const hear = async () =>
    transcribeAsset({ ...kit.services, env, installWhisper }, await talk, undefined, { report, find() {}, save() {} });
  const model = `${kit.services.storage.cacheFolder}/speech-models/ggml-tiny.en.bin`;

  await expect(hear()).rejects.toThrow(/\.srt.*ggml-tiny\.en\.bin could not be fetched.*not a model/);
  await expect(hear()).rejects.toThrow('503');
  expect([existsSync(model), installWhisper.mock.calls]).toEqual([false, []]);
  await hear();
  expect([joinWords((await hear()).words), readFileSync(model, 'utf8')]).toEqual(['Hi', 'lmgg model']);
  expect(requests.map(({ headers }) => headers.range)).toEqual([undefined, undefined, 'bytes=5-', 'bytes=5-']);
  expect(requests[0].url).toBe('/ggml-tiny.en.bin');
  expect(report.mock.calls.slice(-2).join()).toMatch(/50%.*100%/);
});

test('a model is kept only if it has the published checksum, also when two workers fetch it at once', async () => {
  const { url } = await serve((response, nth) => response.end(nth === 1 ? 'lmgg changed' : 'lmgg weights'));
  const [path, sha1] = [kit.pathOf('checked.bin'), createHash('sha1').update('lmgg weights').digest('hex')];

  await expect(fetchModel(path, { url, sha1 })).rejects.toThrow('checksum');
  expect([path, `${path}.part`].filter(existsSync)).toEqual([]);
  await Promise.all([fetchModel(path, { url, sha1 }), fetchModel(path, { url, sha1 })]);
  expect(readFileSync(path, 'utf8')).toBe('lmgg weights');
});

const word = (text, start, end) => ({ word: text, start, end });
const OPENAI = { text: 'Hello, world.', words: [word('Hello', 0.5, 1), word('world', 1.25, 2)] };
const tokens = [
  word(' Hel', 0.5, 0.7),
  word('lo', 0.7, 0.9),
  word(',', 0.9, 1),
  word(' world', 1.25, 1.9),
  word('.', 1.9, 2),
];

test.each([
  ['OpenAI', OPENAI],
  ["whisper.cpp's server", { text: ' Hello, world.', segments: [{ text: '', start: 0, end: 2, words: tokens }] }],
])('%s gives whole words with their punctuation', async (_, reply) => {
  const { url, requests } = await serve(json(reply));
  const env = { GREENLIGHT_TRANSCRIBE_URL: `${url}/v1`, OPENAI_API_KEY: 'planner-key' };
  const transcript = await transcribe(env);
  expect([timed(transcript), transcript.untimed]).toEqual([HELLO, undefined]);

  const form = await formOf(requests[0]);
  expect(requests[0].url).toBe('/v1/audio/transcriptions');
  expect([form.get('response_format'), form.get('timestamp_granularities[]')]).toEqual(['verbose_json', 'word']);
  expect(requests[0].headers.authorization).not.toContain('planner-key');
});

test('long audio goes in chunks under 25 MB that end in a pause', async () => {
  const sound = "sine=r=8000,volume=0:enable='between(t,570,572)'";
  const long = kit.audio('long.wav', { seconds: 900, sound }).then(kit.asset);
  const { url, requests } = await serve(json(OPENAI));
  const { words } = await transcribe({ GREENLIGHT_TRANSCRIBE_URL: url }, long);

  expect(requests.map(({ body }) => body.length < 25e6)).toEqual([true, true]);
  expect(toSeconds(words[2].start)).toBeCloseTo(571.5, 0);
});

const refusal = (status, error) => json({ error: { type: 'invalid_request_error', ...error } }, status);
const NO_TIMES = refusal(400, { code: 'unsupported_value', param: 'response_format', message: "Use 'json' instead." });

/** OpenAI once whisper-1 is gone. Its other models give text alone. */
function withoutWhisper(...texts) {
  const forms = [];
  const answer = async (response, _, request) => {
    const form = await formOf(request);
    forms.push(form);
    if (form.get('model') === 'whisper-1')
      return refusal(404, { code: 'model_not_found', message: 'The model `whisper-1` has been deprecated.' })(response);
    if (form.get('response_format') !== 'json') return NO_TIMES(response);
    json({ text: texts.shift(), languages: [{ code: 'en' }] })(response);
  };
  return { answer, sent: (field) => forms.map((form) => form.get(field)) };
}

test('once whisper-1 is gone, its successor hears short pieces, whose words are laid over their sound', async () => {
  const sound = toneDuring([
    [1, 3],
    [12, 13],
    [14, 15],
    [22, 24],
  ]);
  const phrases = kit.audio('phrases.wav', { seconds: 25, sound }).then(kit.asset);
  const { answer, sent } = withoutWhisper('One.', 'Two. Three. Four.');
  const { url } = await serve(answer);
  const transcript = await transcribe({ GREENLIGHT_TRANSCRIBE_URL: url, GREENLIGHT_SPEECH_LANGUAGE: 'en' }, phrases);

  expect(transcript).toMatchObject({ language: 'en', untimed: true });
  expect(timed(transcript).map(([text, ...times]) => [text, ...times.map(Math.round)])).toEqual([
    ['One.', 1, 3],
    ['Two.', 12, 13],
    ['Three.', 14, 15],
    ['Four.', 22, 24],
  ]);
  expect(sent('model')).toEqual(['whisper-1', 'gpt-transcribe', 'gpt-transcribe']);
  expect([sent('language'), sent('languages[]')]).toEqual([
    ['en', null, null],
    [null, 'en', 'en'],
  ]);
});

test('a last piece that is too short for OpenAI to take is not sent', async () => {
  const unbroken = kit.audio('unbroken.wav', { seconds: 20.05, sound: toneDuring([[0, 21]]) }).then(kit.asset);
  const { answer, sent } = withoutWhisper('La.');
  const { url } = await serve(answer);
  await transcribe({ GREENLIGHT_TRANSCRIBE_URL: url, GREENLIGHT_TRANSCRIBE_MODEL: 'gpt-transcribe' }, unbroken);

  expect(sent('model')).toHaveLength(1);
});

test('a chosen model is never replaced, but may do without times', async () => {
  const { answer, sent } = withoutWhisper('Hello');
  const { url } = await serve(answer);
  const using = (model) => transcribe({ GREENLIGHT_TRANSCRIBE_URL: url, GREENLIGHT_TRANSCRIBE_MODEL: model });

  await expect(using('whisper-1')).rejects.toThrow(/deprecated.*GREENLIGHT_TRANSCRIBE_MODEL/);
  expect(await using('plain')).toMatchObject({ untimed: true, words: [{ text: 'Hello' }] });
  expect(sent('model')).toEqual(['whisper-1', 'plain', 'plain']);
});

test.each([
  ['phrases', { text: 'Hello, world.', segments: [{ text: 'Hello, world.', start: 0, end: 6 }] }],
  ['nothing', { text: 'Hello, world.' }],
])('after a rate limit, a server that times only %s gives words that are marked as untimed', async (_, reply) => {
  const { url } = await serve((response, nth) =>
    nth === 1 ? response.writeHead(429, { 'retry-after-ms': 1 }).end() : json(reply)(response),
  );
  const { untimed, words } = await transcribe({ GREENLIGHT_TRANSCRIBE_URL: url });

  expect([untimed, joinWords(words)]).toEqual([true, 'Hello, world.']);
  expect(toSeconds(words[1].end)).toBeCloseTo(2, 0);
});

test("the planner's key alone sends no audio anywhere", async () => {
  const { url, requests } = await serve(json(OPENAI));
  await expect(transcribe({ OPENAI_API_KEY: 'key', OPENAI_BASE_URL: url })).rejects.toThrow('no speech model');
  expect(requests).toEqual([]);
});

test.each([
  ['a wrong key', json({ error: { message: 'Bad key hunter22' } }, 401), 'Refusal'],
  ['an answer that is no transcription', json({ status: 'ok' }), 'Refusal'],
  ['an account with no credit', json({ error: { code: 'insufficient_quota' } }, 429), 'Refusal'],
  ['an outage', json({}, 503), 'Error'],
])('%s is told apart, sent once, and never shows the key', async (_, answer, name) => {
  const { url, requests } = await serve(answer);
  const error = await transcribe({ GREENLIGHT_TRANSCRIBE_URL: url, GREENLIGHT_TRANSCRIBE_KEY: 'hunter22' }).catch(
    (it) => it,
  );
  expect([error.name, requests.length]).toEqual([name, 1]);
  expect(error.message).not.toContain('hunter22');
});
