import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { afterAll, beforeEach, describe, expect, inject, onTestFinished, test } from 'vitest';
import { cancelPurchase } from '../../activities/purchases/cancel.ts';
import { advancePurchase, advanceUntilClosed } from '../../activities/purchases/execute.ts';
import { settleAllCharges } from '../../activities/purchases/reconciliation.ts';
import { reserveOrder } from '../../activities/purchases/reserve.ts';
import { elevenlabs } from '../../adapters/providers/elevenlabs/index.ts';
import { transcriptOf } from '../../adapters/providers/elevenlabs/words.ts';
import { PROVIDERS } from '../../adapters/providers/index.ts';
import { Refusal } from '../../domain/errors.ts';
import { model } from '../../domain/purchases/models.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { itemsOf } from '../../domain/timeline/timeline.ts';
import { openDatabase } from '../../store/db.ts';
import { findAnalyses, getAsset } from '../../store/projects/assets.ts';
import { creditsOf } from '../../store/purchases/ledger.ts';
import { getPurchase } from '../../store/purchases/purchases.ts';
import { findProblems } from '../../store/verify.ts';
import { serveAnswers } from '../support/answers.ts';
import { approvedRun } from '../support/books.ts';
import { startElevenLabsDouble } from '../support/elevenlabs-double.ts';
import { openMediaKit } from '../support/media.ts';
import { ask, contextOf, play } from '../support/rehearsal.ts';
import { createDatabase } from '../support/studio.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
const double = await startElevenLabsDouble(programs);
const db = openDatabase(await createDatabase());
afterAll(async () => {
  await Promise.all([double.close(), db.close()]);
  kit.close();
});

const usual = structuredClone({ account: double.account, behaviour: double.behaviour });
beforeEach(() => {
  Object.assign(double.account, structuredClone(usual.account));
  Object.assign(double.behaviour, { refusing: false, ...usual.behaviour });
});

const connect = (connection = {}) =>
  elevenlabs.connect({ key: double.key, address: double.origin, ...connection }, kit.services);
const provider = await connect();
const [TOBIAS, ODILE, FOUNDER, WANJIRU] = ['Tobias', 'Odile', 'Founder', 'Wanjiru'].map((name) => name.padEnd(20, '0'));

let orders = 0;
/** Each has words of its own, and all speech is as long, so that the double makes few files. */
function jobFor(skill, order = {}, changes = {}) {
  const chosen = { ...elevenlabs.models.find((each) => each.skill === skill), ...changes };
  const prompt = `Fresh bread, batch ${100 + orders++}.`;
  const seconds = skill === 'voice' ? undefined : 3;
  const whole = { skill, model: chosen.id, prompt, name: 'Loaf', files: [], seconds, ...order };
  return { purchaseId: randomUUID(), attempt: 1, model: chosen, order: whole, files: [] };
}

const send = async (job, client = provider) =>
  client.submit(job, await client.prepare(job), AbortSignal.timeout(30_000));
const billFor = ({ order }) => double.bill().filter(({ input }) => JSON.stringify(input).includes(order.prompt));

test('its models are valid, and share no id with those of another provider', () => {
  const others = PROVIDERS.flatMap((each) => (each === elevenlabs ? [] : each.models.map(({ id }) => id)));
  for (const each of elevenlabs.models) {
    expect(model.parse(each)).toEqual(each);
    expect(others).not.toContain(each.id);
  }
});

test("a line's delivery goes only to a model that would not read it aloud", async () => {
  const line = { prompt: 'Not a scratch!', delivery: 'shouting' };
  const requests = elevenlabs.models
    .slice(0, 2)
    .map((each) => provider.prepare(jobFor('voice', line, { audioTags: undefined, ...each })));
  expect((await Promise.all(requests)).map(({ body }) => body)).toEqual([
    { model_id: 'eleven_v4', text: '[shouting] Not a scratch!' },
    { model_id: 'eleven_multilingual_v2', text: 'Not a scratch!' },
  ]);
});

test('the official SDK completes each kind of job against the double, with the bodies that we send', async () => {
  const load = (name) =>
    createRequire(import.meta.url)(`@elevenlabs/elevenlabs-js/api/resources/${name}/client/Client.js`);
  const options = { apiKey: double.key, baseUrl: double.origin, maxRetries: 0 };
  const [speech, music, sounds, history, voices, models] = Object.entries({
    textToSpeech: 'TextToSpeechClient',
    music: 'MusicClient',
    textToSoundEffects: 'TextToSoundEffectsClient',
    history: 'HistoryClient',
    voices: 'VoicesClient',
    models: 'ModelsClient',
  }).map(([name, client]) => new (load(name)[client])(options));
  const jobs = ['voice', 'music', 'sfx'].map((skill) => jobFor(skill));
  const [text, prompt, sound] = jobs.map(({ order }) => order.prompt);
  const outputFormat = 'mp3_44100_128';

  const spoken = await speech.convertWithTimestamps(TOBIAS, { text, modelId: 'eleven_v4', outputFormat });
  const { history: items } = await history.list({ pageSize: 1 });
  const item = await history.get(items[0].historyItemId);
  const played = await Promise.all(
    [
      history.getAudio(item.historyItemId),
      music.compose({ prompt, modelId: 'music_v2_5', musicLengthMs: 3000, forceInstrumental: true }),
      sounds.convert({ text: sound, modelId: 'eleven_text_to_sound_v2', durationSeconds: 3, outputFormat }),
    ].map(async (stream) => buffer(await stream)),
  );
  const theirs = double.requests.filter(({ method }) => method === 'POST');
  for (const job of jobs) await send(job);

  expect(double.requests.filter(({ method }) => method === 'POST').slice(3)).toEqual(expect.arrayContaining(theirs));
  expect(theirs).toHaveLength(3);
  expect(item.alignments.alignment).toEqual(spoken.alignment);
  expect(spoken.alignment.characters.join('')).toBe(text);
  expect(played[0].toString('base64')).toBe(spoken.audioBase64);
  expect(played.map((bytes) => `${bytes.subarray(0, 3)}`)).toEqual(['ID3', 'ID3', 'ID3']);
  expect((await voices.search({ pageSize: 2 })).nextPageToken).toBeDefined();
  expect((await voices.get(WANJIRU)).name).toMatch('Wanjiru');
  expect(await models.list()).toContainEqual(expect.objectContaining({ modelId: 'eleven_v4' }));
});

describe('voices', () => {
  const voiceOf = async (voice, changes) => (await provider.prepare(jobFor('voice', { voice }, changes))).voice;

  test.each([
    ['odile', ODILE],
    ['Odile - Bright Presenter', ODILE],
    [FOUNDER, FOUNDER],
    [WANJIRU, WANJIRU],
  ])('%s is found, on whatever page', async (wanted, id) => {
    double.account.mostInPage = 1;
    expect(await voiceOf(wanted)).toBe(id);
  });

  test('lines that name none get the same one, though voices are added or listed in another order', async () => {
    const first = await voiceOf();
    double.account.voices.reverse();
    double.account.voices.unshift(
      { voice_id: 'Added'.padEnd(20, '0'), name: 'Added', category: 'generated', created_at_unix: 1_799_000_000 },
      { voice_id: 'Stock'.padEnd(20, '0'), name: 'Stock', category: 'premade' },
    );
    expect([first, await voiceOf()]).toEqual([TOBIAS, TOBIAS]);
    expect((await provider.voices())[0]).toEqual({
      id: TOBIAS,
      name: 'Tobias - Calm Narrator',
      description: 'male, british',
    });
  });

  test("a model's own voice is the default, and the order's comes before it", async () => {
    const changes = { wire: { model: 'eleven_v4', voice: 'Odile' } };
    expect([await voiceOf(undefined, changes), await voiceOf('Founder', changes)]).toEqual([ODILE, FOUNDER]);
  });

  test.each(['Rachel', 'Gone'.padEnd(20, '0'), '../models'])('%s is refused, with some that exist', async (wanted) => {
    await expect(voiceOf(wanted)).rejects.toThrow(`no voice called "${wanted}". Try Tobias, Odile, Founder, or see`);
  });

  test('a name that two voices have is not guessed at', async () => {
    double.account.voices[0].name = 'Tobias - Loud';
    await expect(voiceOf('Tobias')).rejects.toThrow(
      `Name one by its id, such as ${TOBIAS} (Tobias - Calm Narrator) or`,
    );
  });

  test('an account with none says how to get one', async () => {
    double.account.voices = [];
    await expect(voiceOf()).rejects.toThrow('has no voices. Add one from its Voice Library.');
  });
});

describe('word times', () => {
  const timed = (text, timeAt = (index) => index) => ({
    characters: [...text],
    character_start_times_seconds: [...text].map((_, index) => timeAt(index)),
    character_end_times_seconds: [...text].map((_, index) => timeAt(index + 1)),
  });
  const wordsOf = (text) =>
    transcriptOf(timed(text)).words.map(({ text, start, end }) => `${text} ${toSeconds(start)}-${toSeconds(end)}`);

  test.each([
    ['Go, go  now!', ['Go, 0-3', 'go 4-6', 'now! 8-12']],
    ['A 🍞 loaf', ['A 0-1', '🍞 2-3', 'loaf 4-8']],
    ['[soft] Hi <break time="1s" /> you', ['Hi 7-9', 'you 30-33']],
    ['你好，世界', ['你好， 0-3', '世界 3-5']],
  ])('%s', (text, words) => expect(wordsOf(text)).toEqual(words));

  test('times that are missing or stop advancing are not used', () => {
    const stuck = timed('one two three four', (index) => Math.min(index, 5));
    const short = { ...timed('one two'), character_end_times_seconds: [1] };
    expect([null, timed(''), stuck, short].map(transcriptOf)).toEqual(Array(4).fill(undefined));
  });
});

describe('errors', () => {
  test.each([
    [401, { status: 'quota_exceeded' }, 'configuration', /is out of credits/],
    [429, { code: 'insufficient_credits' }, 'configuration', /is out of credits/],
    [401, { status: 'missing_permissions', code: 'unauthorized' }, 'configuration', /another permission/],
    [401, { status: 'detected_unusual_activity' }, 'configuration', /has locked the account/],
    [402, { code: 'paid_plan_required' }, 'configuration', /needs a paid plan/],
    [403, { status: 'content_against_policy' }, 'content_policy', /content policy/],
    [400, { status: 'bad_prompt', code: 'bad_request' }, 'content_policy', /content policy/],
    [404, { code: 'voice_not_found' }, 'parameters', /does not have this voice/],
    [422, [{ loc: ['body', 'text'], msg: 'too long' }], 'parameters', /text: too long/],
    [429, { status: 'too_many_concurrent_requests' }, 'busy'],
    [409, { code: 'already_running' }, 'busy'],
    [500, { status: 'quota_exceeded' }, 'unknown'],
  ])('%i %j is read as %s', async (status, detail, cause, reason) => {
    const server = await serveAnswers(async () => [status, { detail }]);
    onTestFinished(server.close);

    const read = await send(jobFor('sfx'), await connect({ address: server.origin })).catch(() => ({
      outcome: 'unknown',
    }));

    const refused = { outcome: 'refused', fault: { cause, reason: expect.stringMatching(reason ?? '') } };
    expect(read).toMatchObject(reason ? refused : { outcome: cause });
  });

  test('a wrong key gets one line that names its setting, and not the key', async () => {
    const client = await connect({ key: 'not-the-right-key' });
    const line = /^ElevenLabs does not accept the key \(ELEVENLABS_API_KEY\): (?!.*not-the-right-key)/;

    await expect(client.prepare(jobFor('voice'))).rejects.toThrow(line);
    expect((await send(jobFor('music'), client)).fault.reason).toMatch(line);
    expect(await client.check(elevenlabs.models)).toEqual([
      { about: 'key', verdict: 'wrong', detail: expect.stringMatching(line) },
    ]);
  });

  test.each([
    ['sfx', { prompt: 'x'.repeat(451) }, {}, /450/],
    ['music', { seconds: 601 }, {}, /at most 600 s/],
    ['music', { seconds: undefined }, { seconds: undefined }, /told a length/],
    ['voice', { prompt: ' ' }, {}, /needs some words/],
    ['voice', {}, { wire: {} }, /wire .* not valid/],
    ['voice', {}, { skill: 'image' }, /makes voice, music and sfx/],
  ])('a bad order for %s is refused before it is sent (%#)', async (skill, order, changes, message) => {
    await expect(provider.prepare(jobFor(skill, order, changes))).rejects.toThrow(message);
  });

  test('a check finds an unknown model, a lower limit and a key that cannot read the history, for nothing', async () => {
    double.account.missingPermissions = ['speech_history_read'];
    const [speech] = elevenlabs.models;
    const added = ['eleven_v9', 'eleven_v3'].map((id) => ({ ...speech, id, wire: { model: id } }));
    const jobs = double.jobs().length;

    const findings = await provider.check([...elevenlabs.models, ...added]);

    const about = (wanted) => findings.flatMap((each) => (each.verdict === wanted ? (each.model ?? each.about) : []));
    expect(about('wrong')).toEqual(['eleven_v9', 'eleven_v3', 'history']);
    expect(about('ok')).toEqual(['key', ...elevenlabs.models.slice(0, 3).map(({ id }) => id)]);
    expect(double.jobs()).toHaveLength(jobs);
  });
});

describe('the history', () => {
  /** Sends a job, and dates it some hours back, alone in its window. */
  async function sentEarlier(job, hours) {
    const { ticket } = await send(job);
    const at = Date.now() - hours * 3_600_000;
    billFor(job).at(-1).endsAt = at;
    return { ticket, window: { from: new Date(at - 60_000), to: new Date(at + 60_000) } };
  }
  const find = async (job, window) => provider.find(job, await provider.prepare(job), window);

  test('shows speech under the id that its reply gave, on whatever page', async () => {
    const job = jobFor('voice', {}, { wire: { model: 'eleven_flash_v2_5' } });
    const { ticket, window } = await sentEarlier(job, 1);
    await sentEarlier(jobFor('voice'), 1);
    double.account.mostInPage = 1;

    expect(await find(job, window)).toEqual([ticket]);
  });

  test('proves that speech was not made only if it is kept, has caught up, and holds nothing like it', async () => {
    const [other, job] = [jobFor('voice'), jobFor('voice')];
    const { window } = await sentEarlier(other, 2);
    await send(jobFor('voice'));

    expect(await find(job, window)).toEqual([]);
    await expect(find(job, { ...window, to: new Date() })).rejects.toThrow('shows nothing after');
    await expect(find(jobFor('voice', { prompt: `${other.order.prompt}!` }), window)).rejects.toThrow('may or may not');
    await expect(find(jobFor('music'), window)).rejects.toThrow('no history of music');
    double.account.keepsHistory = false;
    await expect(find(job, window)).rejects.toThrow('shows nothing after');
  });
});

describe('a purchase', () => {
  const never = new AbortController().signal;
  const inActivity = (work) => new MockActivityEnvironment({}, { logger: new DefaultLogger('ERROR') }).run(work);

  /** A lost reply holds back its whole account, so each purchase has its own. */
  async function start(skill, ...faults) {
    const job = jobFor(skill);
    double.failFor(job.order.prompt, ...faults);
    const run = await approvedRun(db, { credits: 100 });
    const providers = { elevenlabs: { ...provider, account: run.id } };
    const services = { ...kit.services, db, providers };
    const reserve = () => inActivity(() => reserveOrder(services, { run, step: 1, path: '', order: job.order }));
    const { purchase: id } = await reserve();
    return {
      services,
      id,
      read: () => getPurchase(db, id),
      step: async () => advancePurchase(services, await getPurchase(db, id), never),
      async finish() {
        await advanceUntilClosed(services, id, never);
        return reserve();
      },
      books: async () => ({ billed: billFor(job).length, spent: (await creditsOf(db, run.workspace)).spent }),
      wordsOf: async ({ asset }) => (await findAnalyses(db, [{ asset, kind: 'transcript' }]))[0]?.body.words,
      assetOf: ({ asset }) => getAsset(db, run.workspace, asset),
    };
  }
  const BREAD = { text: 'bread,', start: toTicks(0.522), end: toTicks(1.043) };

  test.each([
    ['voice', 2, BREAD],
    ['music', 3, undefined],
    ['sfx', 3, undefined],
  ])('of %s is delivered from its reply, which is then let go', async (skill, seconds, word) => {
    const purchase = await start(skill);
    const from = double.requests.length;

    const status = await purchase.finish();

    const asset = await purchase.assetOf(status);
    expect([asset.kind, toSeconds(asset.duration)]).toEqual(['audio', expect.closeTo(seconds, 0)]);
    expect((await purchase.wordsOf(status))?.[1]).toEqual(word);
    expect(await purchase.books()).toEqual({ billed: 1, spent: 1 });
    expect(await purchase.read()).toMatchObject({ hasReply: false, confirmed: true });
    expect(double.requests.slice(from).filter(({ url }) => url.includes('history'))).toEqual([]);
    const { micros } = await db.one`select provider_micros as micros from purchases where id = ${purchase.id}`;
    expect(micros).toBe(double.bill().at(-1).micros);
  });

  test('keeps its reply through a refusing bucket and a cancel, and is delivered with the service gone', async () => {
    const purchase = await start('music');
    await purchase.step();
    const keep = () => Promise.reject(new Refusal('configuration', 'AccessDenied'));
    await cancelPurchase({ ...purchase.services, storage: { ...kit.services.storage, keep } }, await purchase.read());
    expect(await purchase.read()).toMatchObject({ state: 'submitted', money: 'charged', hasReply: true });

    purchase.services.providers.elevenlabs = await connect({ key: 'revoked' });

    expect(await purchase.finish()).toMatchObject({ state: 'bought' });
    expect(await purchase.books()).toEqual({ billed: 1, spent: 1 });
  });

  test.each([['drop-after-accept', 'download-cut'], ['cut-reply-after-accept']])(
    'of speech is fetched from the history, with its word times, after %s',
    async (...faults) => {
      const purchase = await start('voice', ...faults);

      expect((await purchase.wordsOf(await purchase.finish()))[1]).toEqual(BREAD);
      expect(await purchase.books()).toEqual({ billed: 1, spent: 1 });
    },
  );

  test.each([
    ['music', 'cut-reply-after-accept'],
    ['sfx', 'drop-after-accept'],
  ])('of %s goes to a person at once after %s, and is never refunded', async (skill, fault) => {
    const purchase = await start(skill, fault);

    expect(await purchase.finish()).toEqual({ state: 'waiting' });
    await settleAllCharges(purchase.services);

    expect(await purchase.books()).toEqual({ billed: 1, spent: 1 });
  });

  test('of speech that never arrived is refunded once the history has passed it', async () => {
    const purchase = await start('voice', 'drop-before-accept');
    await purchase.step();
    await db.run`update purchases set sent_at = sent_at - interval '5 hours' where id = ${purchase.id}`;
    await send(jobFor('voice'));

    expect(await purchase.finish()).toEqual({ state: 'waiting' });
    await settleAllCharges(purchase.services);

    expect(await purchase.books()).toEqual({ billed: 0, spent: 0 });
  });

  test.each([
    ['content-policy', 'content_policy', 0],
    ['locked-account', 'configuration', 0],
    ['unusable', 'transient', 1],
  ])('fails on %s, and the books equal the bill', async (fault, cause, cost) => {
    const purchase = await start('voice', fault);

    expect(await purchase.finish()).toMatchObject({ state: 'failed', fault: { cause } });
    expect(await purchase.books()).toEqual({ billed: cost, spent: cost });
    expect(await findProblems(db)).toEqual([]);
  });
});

describe('a sound from words alone', () => {
  const catalogue = { models: elevenlabs.models, unavailable: {} };

  test.each([
    ['add a whoosh sound effect at 2 seconds', 'whoosh', 2, 3],
    ['add a 5 second sound effect of rain on a tin roof at the start', 'rain on a tin roof', 0, 5],
    ['make a thunder sound effect and put it over the first clip', 'thunder', 0, 3],
  ])('is planned and placed for "%s"', (request, prompt, start, seconds) => {
    const { steps, after, blockers } = ask(request, { catalogue });

    expect(blockers).toEqual([]);
    expect(steps[0].effect.order).toMatchObject({ model: 'elevenlabs:eleven_text_to_sound_v2', prompt, files: [] });
    const added = itemsOf(after).find(({ name }) => name === `Sound: ${prompt}`);
    expect(added).toMatchObject({ kind: 'audio', start: toTicks(start), duration: toTicks(seconds) });
  });

  test('does not take the place of sound that matches a clip', () => {
    expect(ask('add a rain sound effect to the first clip').steps[0].effect.order.files).toHaveLength(1);
  });

  test('has to be described', () => {
    const { problems } = play([{ tool: 'generate.sfx', input: {} }], contextOf('', { catalogue }));
    expect(problems[0].refusal.message).toMatch('Describe the sound');
  });
});
