// npm run test:workers: two workers that share only Temporal, Postgres and S3 finish a film, though one is killed and
// its disk is lost. It needs SeaweedFS's `weed`, and `openssl`, on PATH.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { execa } from 'execa';
import { Client } from 'minio';
import { builtFile } from '../../stack/paths.ts';
import { choosePort, eventually } from '../../stack/processes.ts';
import { forgetUserSettings, openHome } from '../support/stack.ts';

const PATIENCE_MS = 180_000;
const keys = { AWS_ACCESS_KEY_ID: 'greenlight', AWS_SECRET_ACCESS_KEY: randomUUID() };
const started = [];

function start(program, args, env) {
  const child = execa(program, args, { env, reject: false, stdio: 'ignore' });
  started.push(child);
  return child;
}

async function startBucket(folder) {
  await mkdir(folder);
  const ports = [];
  for (const part of ['s3', 'master', 'volume', 'filer']) {
    ports.push([`-${part}.port`, await choosePort()], [`-${part}.port.grpc`, await choosePort()]);
  }
  const flags = [
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-master.volumeSizeLimitMB=64',
    '-s3.port.iceberg=0',
    '-master.telemetry=false',
  ];
  start('weed', ['server', '-s3', `-dir=${folder}`, ...flags, ...ports.map((pair) => pair.join('='))], keys);
  const [[, port]] = ports;
  const s3 = new Client({
    endPoint: '127.0.0.1',
    port,
    useSSL: false,
    accessKey: keys.AWS_ACCESS_KEY_ID,
    secretKey: keys.AWS_SECRET_ACCESS_KEY,
  });
  assert.ok(
    await eventually(
      () =>
        s3.makeBucket('films').then(
          () => true,
          () => false,
        ),
      PATIENCE_MS,
    ),
    'weed did not start',
  );
  return {
    url: `s3://films/media?endpoint=http://127.0.0.1:${port}`,
    objects: () => s3.listObjectsV2('films', '', true).toArray(),
  };
}

/** Temporal as a cluster has it: behind TLS that wants a client's certificate. */
async function startTlsFront(folder, port) {
  const openssl = execa({ cwd: folder });
  const made = 'req -x509 -newkey rsa:2048 -nodes -days 1'.split(' ');
  await openssl`openssl ${made} -subj /CN=authority -keyout ca.key -out ca.pem`;
  await openssl`openssl ${made} -subj /CN=temporal.test -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:temporal.test`;
  const paths = ['ca.pem', 'own.pem', 'own.key'].map((name) => join(folder, name));
  const [ca, cert, key] = paths.map((path) => readFileSync(path));
  const front = createServer({ ca, cert, key, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}),
  );
  await once(front.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${front.address().port}`,
    TEMPORAL_API_KEY: randomUUID(),
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: paths[0],
    TEMPORAL_TLS_CLIENT_CERT_PATH: paths[1],
    TEMPORAL_TLS_CLIENT_KEY_PATH: paths[2],
  };
}

forgetUserSettings();
const servers = await openHome({ GREENLIGHT_WORKER: 'external' });
const homes = [servers];
try {
  const [bucket] = await Promise.all([startBucket(join(servers.folder, 'weed')), servers.json(['credits'])]);
  const { temporal, postgres } = servers.state();
  const shared = {
    ...keys,
    GREENLIGHT_WORKER: 'external',
    GREENLIGHT_STORAGE_URL: bucket.url,
    GREENLIGHT_DATABASE_URL: postgres.url,
    ...(await startTlsFront(servers.folder, temporal.port)),
  };
  const [client, first, second] = await Promise.all([1, 2, 3].map(() => openHome(shared)));
  homes.push(client, first, second);
  const metrics = `127.0.0.1:${await choosePort()}`;
  const doomed = start(process.execPath, [builtFile('cli.js'), 'worker'], first.env);
  const survivor = start(process.execPath, [builtFile('cli.js'), 'worker'], {
    ...second.env,
    GREENLIGHT_WORKER_METRICS: metrics,
  });
  const polling = () =>
    fetch(`http://${metrics}/metrics`).then(
      async (reply) => /^temporal_/m.test(await reply.text()),
      () => false,
    );
  assert.ok(await eventually(polling, PATIENCE_MS), 'the second worker has no metrics');

  const { id } = await client.json([
    'run',
    'make a 12-second trailer for our new bakery in 6 shots',
    '--yes',
    '--confirm',
    '--detach',
  ]);
  const copies = join(first.folder, 'storage', 'copies');
  const hasStored = async () => existsSync(copies) && (await readdir(copies)).length >= 2;
  assert.ok(await eventually(hasStored, PATIENCE_MS), 'the first worker made nothing');
  doomed.kill('SIGKILL');
  await doomed;
  await rm(join(first.folder, 'storage'), { recursive: true, force: true, maxRetries: 5 });
  const then = await client.json(['show', id]);
  assert.equal(then.status, 'running');

  const run = await client.json(['wait', id, '--out', 'film.mp4']);
  assert.equal(run.status, 'completed', JSON.stringify(run.failure ?? run.error));
  assert.deepEqual(await client.json(['verify']), { ok: true, problems: [] });
  const stored = (await bucket.objects()).length;
  console.log(
    `Killed with ${then.spent} of ${run.spent} credits spent. The film has ${(await stat(run.outputs[0].path)).size} bytes, the bucket ${stored} files, and the books balance.`,
  );

  const wrong = await client.json(['run', 'how long is it?', '--media', 'film.mp4'], {
    AWS_SECRET_ACCESS_KEY: 'wrong',
  });
  assert.equal(wrong.error.code, 'configuration');
  for (const project of [run.project, ...run.projects]) await client.json(['project', 'delete', project, '--confirm']);
  assert.ok(
    await eventually(async () => (await bucket.objects()).length === 0, 60_000),
    'deleting the projects left files',
  );
  survivor.kill('SIGTERM');
  assert.equal((await survivor).exitCode, 0);
  console.log(
    'A wrong key is refused, deleting the projects empties the bucket, and SIGTERM stops the worker cleanly.',
  );
} finally {
  for (const child of started) child.kill('SIGKILL');
  await Promise.all(started);
  await Promise.all(homes.map((home) => home.close()));
}
