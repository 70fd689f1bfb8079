import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openDestination } from '../../adapters/delivery/destination.ts';
import { parseEnv } from '../../stack/env.ts';
import { bucketOf } from '../../stack/settings.ts';
import { Outage } from '../../store/db.ts';
import { checkBucket, openBucketStorage } from '../../store/media/bucket.ts';
import { PART_BYTES } from '../../store/media/bucket-upload.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { startS3Double } from '../support/s3-double.ts';

const s3 = await startS3Double();
const { endpoint } = s3.bucket;
const root = await mkdtemp(join(tmpdir(), 'greenlight-bucket-'));
const [credentialsFile, identityFile] = [join(root, 'credentials'), join(root, 'identity')];
await writeFile(identityFile, 'identity');

const stubEnv = (settings) => {
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
};

// Whichever link of the credential chain a test gets to, it reaches only these files and the double.
beforeEach(async () => {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  stubEnv({
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_EC2_METADATA_SERVICE_ENDPOINT: endpoint,
    AWS_ENDPOINT_URL_STS: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_CONFIG_FILE: join(root, 'config'),
    AWS_SHARED_CREDENTIALS_FILE: credentialsFile,
  });
  await writeFile(credentialsFile, '');
  Object.assign(s3.role, { lifeMs: 3600_000, issued: [], status: undefined });
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  s3.close();
  return rm(root, { recursive: true });
});

const bucketWith = (settings = {}) =>
  bucketOf(parseEnv({ GREENLIGHT_STORAGE_URL: `s3://bucket/media?endpoint=${endpoint}`, ...settings }));
const storageIn = (bucket) => openBucketStorage(bucket, openFolderStorage(root), join(root, 'media'));

async function expectToWork(storage) {
  const text = randomUUID();
  await storage.writeMarker('marker', text);
  expect(await storage.readMarker('marker')).toBe(text);
}

const saveProfile = (name, { accessKey, secretKey, sessionToken }) =>
  writeFile(
    credentialsFile,
    `[${name}]\naws_access_key_id=${accessKey}\naws_secret_access_key=${secretKey}\naws_session_token=${sessionToken}\n`,
  );

test.each([
  ['an expired token', Object.assign(s3.issueKeys(), { expired: true }), 'its keys have expired (ExpiredToken)'],
  ["another key's token", { sessionToken: 'stale-token' }, 'its keys are wrong (InvalidToken)'],
  ['an unknown key', { accessKey: 'nobody' }, 'its keys are wrong (InvalidAccessKeyId)'],
  ['a wrong secret', { secretKey: 'a-wrong-one' }, 'its keys are wrong (SignatureDoesNotMatch)'],
  ['a wrong region', { region: 'eu-west-1' }, 'Put ?region=us-east-1 in that URL'],
  ['an impossible name', { name: 'A' }, 'no bucket can have that name'],
])('%s is one error that names the cause, whichever request meets it', async (_, wrong, cause) => {
  const bucket = { ...s3.bucket, ...wrong };
  const storage = storageIn(bucket);
  const calls = [checkBucket(bucket), storage.has('a.png'), storage.pathOf('a.png'), storage.writeMarker('a', 'b')];
  for (const { reason } of await Promise.allSettled(calls)) {
    expect(reason).toMatchObject({ code: 'configuration', message: expect.stringContaining(cause) });
    if (bucket.sessionToken) expect(reason.message).not.toContain(bucket.sessionToken);
  }
});

test("a redirect to the bucket's own region names that region", async () => {
  s3.failNext(301, 'PermanentRedirect', { 'x-amz-bucket-region': 'ap-south-1' });
  await expect(storageIn(s3.bucket).writeMarker('a', 'b')).rejects.toThrow('Put ?region=ap-south-1');
});

test('a request that timed out, or a gateway that is down, is an outage', async () => {
  const storage = storageIn(s3.bucket);
  s3.failNext(400, 'RequestTimeout');
  await expect(storage.writeMarker('a', 'b')).rejects.toThrow(Outage);
  s3.failNext(522);
  s3.failNext(522);
  await expect(storage.writeMarker('a', 'b')).rejects.toThrow(Outage);
});

test('a large file is delivered whole and under its own hash, by keys that may not list uploads, beside one that was cut off', async () => {
  const [path, bytes] = [join(root, 'large.mp4'), Buffer.alloc(PART_BYTES + 7, 'frames.')];
  await writeFile(path, bytes);
  const key = 'ads/Café + crème (1).mp4';
  s3.uploads.set('cut-off', { key, metadata: { 'x-amz-meta-sha256': 'earlier' }, parts: new Map() });
  s3.policy.listsUploads = false;

  const ads = openDestination(`s3://a:s@bucket/ads?endpoint=${endpoint}`, parseEnv({}));
  await ads.stage({ owner: 'run', name: key.slice(4), sha256: 'later' }, path);

  const { body, metadata } = s3.objects.get(key);
  expect([body.equals(bytes), metadata]).toEqual([true, { 'content-type': 'video/mp4', 'x-amz-meta-sha256': 'later' }]);
  expect([...s3.uploads.keys()]).toEqual(['cut-off']);
});

test('a listing gives every name as it was written, page after page', async () => {
  const storage = storageIn({ ...s3.bucket, prefix: 'Café 100%/' });
  const names = ['marks/a b', 'marks/a+b', 'marks/語'];
  for (const name of names) await storage.writeMarker(name, '');
  const listed = [];
  for await (const name of storage.markersUnder('marks')) listed.push(name);
  expect(listed).toEqual(names);
});

const ROLES = {
  'an EC2 instance': { AWS_EC2_METADATA_DISABLED: 'false' },
  'an ECS task': { AWS_CONTAINER_CREDENTIALS_FULL_URI: `${endpoint}/task` },
  'a web identity': {
    AWS_WEB_IDENTITY_TOKEN_FILE: identityFile,
    AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/worker',
  },
};

test.each(Object.entries(ROLES))("with no keys set, %s's role is used, and asked once", async (_, settings) => {
  stubEnv(settings);
  await expectToWork(storageIn(bucketWith()));
  expect(s3.role.issued).toHaveLength(1);
});

test("a role's keys are renewed before they expire", async () => {
  stubEnv(ROLES['an EC2 instance']);
  s3.role.lifeMs = 30_000;
  const storage = storageIn(bucketWith({ AWS_REGION: 'us-east-1' }));
  await storage.has('a.png');
  s3.role.lifeMs = 3600_000;
  await expectToWork(storage);
  expect(s3.role.issued).toHaveLength(2);
});

test('an outage of STS is waited out, and its refusal is said once', async () => {
  stubEnv({ ...ROLES['a web identity'], AWS_MAX_ATTEMPTS: '1' });
  const storage = storageIn(bucketWith());
  s3.role.status = 503;
  await expect(storage.has('a.png')).rejects.toThrow(Outage);
  s3.role.status = 403;
  await expect(storage.has('a.png')).rejects.toThrow('it has no keys');
  s3.role.status = undefined;
  await expectToWork(storage);
});

test('keys that are set win over a role, and half a pair is refused', async () => {
  stubEnv(ROLES['an EC2 instance']);
  await expectToWork(storageIn(bucketWith({ AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 's' })));
  expect(s3.role.issued).toEqual([]);
  expect(() => bucketWith({ AWS_ACCESS_KEY_ID: 'a' })).toThrow('AWS_SECRET_ACCESS_KEY');
});

test("a profile's keys that are missing, then expired, work once its file is renewed, with no restart", async () => {
  const storage = storageIn(bucketWith({ AWS_PROFILE: 'studio' }));
  const refusal = (cause) => ({ code: 'configuration', message: expect.stringContaining(cause) });
  await expect(storage.has('a.png')).rejects.toMatchObject(refusal('it has no keys'));

  const first = s3.issueKeys();
  await saveProfile('studio', first);
  await expectToWork(storage);
  first.expired = true;
  await expect(storage.has('a.png')).rejects.toMatchObject(refusal('credential chain have expired'));

  await saveProfile('studio', s3.issueKeys());
  await expectToWork(storage);
});
