import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { defaultPayloadConverter } from '@temporalio/common';
import { expect, onTestFinished, test } from 'vitest';
import { codecOf } from '../../adapters/temporal/codec.ts';
import { encryptionCodec } from '../../adapters/temporal/encryption.ts';
import { scrub } from '../../domain/secrets.ts';
import { parseEnv } from '../../stack/env.ts';
import { withKeptSettings } from '../../stack/kept-settings.ts';
import { resolveSettings } from '../../stack/settings.ts';
import { payloadOptions } from '../../worker/payloads.ts';

const [OLD, NEW] = [randomUUID(), randomUUID()];
const plain = defaultPayloadConverter.toPayload({ text: 'a quiet harbour' });
const encrypt = async (keys) => (await encryptionCodec(keys).encode([plain]))[0];
const read = async (codec, payload) => defaultPayloadConverter.fromPayload((await codec.decode([payload]))[0]);

test('the first key encrypts, every key decrypts, and a plain payload passes', async () => {
  const [before, after] = [await encrypt(OLD), await encrypt(`${NEW}, ${OLD}`)];
  expect(after.data.includes('harbour')).toBe(false);
  expect((await encrypt(OLD)).data).not.toEqual(before.data);
  expect(await encrypt(`off,${OLD}`)).toBe(plain);
  for (const payload of [before, after, plain])
    expect(await read(encryptionCodec(`off,${OLD},${NEW}`), payload)).toEqual({ text: 'a quiet harbour' });

  const [oldId, newId] = [OLD, NEW].map((key) => encryptionCodec(key).keyId);
  const logged = await read(encryptionCodec(OLD), after).catch(({ message }) => scrub(message));
  expect(logged).toContain(`key id ${newId}, and GREENLIGHT_PAYLOAD_KEYS has only ${oldId}.`);
});

test('a payload that has any byte changed, or is cut short anywhere, does not decrypt', async () => {
  const [codec, { metadata, data }] = [encryptionCodec(OLD), await encrypt(OLD)];
  for (const [at, byte] of data.entries()) {
    for (const altered of [data.with(at, byte ^ 1), data.subarray(0, at)])
      await expect(codec.decode([{ metadata, data: altered }])).rejects.toThrow('has been altered');
  }
});

test.each(['short', 'off', `${NEW},short`, `${NEW},off`, `${NEW} ${OLD}`])(
  'a bad list of keys is refused: %#',
  (keys) => {
    expect(() => parseEnv({ GREENLIGHT_PAYLOAD_KEYS: keys })).toThrow(/^GREENLIGHT_PAYLOAD_KEYS must be keys of 32/);
  },
);

test("a shell that lacks the running stack's keys does not turn encryption off", () => {
  expect(withKeptSettings({}, { GREENLIGHT_PAYLOAD_KEYS: OLD }, {})).toEqual({ GREENLIGHT_PAYLOAD_KEYS: OLD });
});

test("a team's own codec encodes first, and its result is encrypted", async () => {
  const over = (change) => async (payloads) => payloads.map((each) => ({ ...each, data: change(each.data) }));
  const payloadCodec = { encode: over(gzipSync), decode: over(gunzipSync) };
  const codec = codecOf({ env: { GREENLIGHT_PAYLOAD_KEYS: OLD }, payloadCodec });
  const [stored] = await codec.encode([plain]);
  expect(`${gunzipSync((await encryptionCodec(OLD).decode([stored]))[0].data)}`).toContain('harbour');
  expect(await read(codec, stored)).toEqual({ text: 'a quiet harbour' });
});

test('a codec in a module reaches the settings, and a module without one is refused', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-codec-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const load = async (name, text) => {
    await writeFile(join(folder, name), text);
    return resolveSettings(parseEnv({ GREENLIGHT_PAYLOAD_CODEC: join(folder, name) }), {});
  };
  const settings = await load('good.mjs', 'export const payloadCodec = { encode: async () => [], decode: () => {} };');
  expect(await codecOf(settings).encode([plain])).toEqual([]);
  await expect(load('bad.mjs', 'export const codec = {};')).rejects.toThrow('it exports no payloadCodec');
});

test('a worker that encrypts refuses a bundle that would leave failures readable', async () => {
  const options = (env) => payloadOptions({ env }, '', { code: '// built without bundleOptions\n' });
  await expect(options({ GREENLIGHT_PAYLOAD_KEYS: OLD })).rejects.toThrow('Pass bundleOptions');
  expect((await options({})).dataConverter.failureConverterPath).toBeUndefined();
});
