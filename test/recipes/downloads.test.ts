import { pbkdf2 } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import send from 'send';
import { afterAll, expect, test } from 'vitest';
import { exportAddress } from '../../adapters/feeds/feed.ts';
import { writeZip } from '../../adapters/files/zip.ts';
import { download } from '../../adapters/http/transfer.ts';

const ROWS = 'dish\nTart\n'.repeat(100);
const root = await mkdtemp(join(tmpdir(), 'greenlight-downloads-'));
await writeFile(join(root, 'café.csv'), ROWS);

let busy;
/** Occupies Node's four threads, as on a busy worker, so that a file is slow to open. */
function occupyThreads() {
  busy = Promise.all(Array.from({ length: 4 }, () => promisify(pbkdf2)('', '', 100_000, 32, 'sha256')));
}

/** Files are served by `send`, as in Express. */
const server = createServer((request, response) => {
  if (request.url === '/moved')
    response.writeHead(302, { location: Buffer.from('/café.csv').toString('latin1') }).end();
  else if (request.url === '/packed') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(ROWS));
  else if (request.url === '/busy') response.end(ROWS, occupyThreads);
  else send(request, request.url, { root }).pipe(response);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const trustedOrigin = `http://127.0.0.1:${server.address().port}`;
afterAll(() => {
  server.close().closeAllConnections();
  return rm(root, { recursive: true });
});

const saved = join(root, 'saved');
const fetchTo = (path, options) => download(trustedOrigin + path, saved, { trustedOrigin, ...options });

test('a file that has not changed is not sent again', async () => {
  const tag = (await fetchTo('/café.csv')).get('etag');
  expect(await fetchTo('/café.csv', { headers: { 'if-none-match': tag } })).toBeUndefined();
});

test.each([
  ['redirected to an address with no escapes', '/moved'],
  ['compressed', '/packed'],
])('a file that is %s arrives as it was written, and is measured as that', async (_, path) => {
  await fetchTo(path);
  expect(await readFile(saved, 'utf8')).toBe(ROWS);
  await expect(fetchTo(path, { mostBytes: ROWS.length - 1 })).rejects.toMatchObject({ code: 'too_large' });
});

async function stoppedZip() {
  // Loading it would take as long as the threads are busy.
  await import('yazl');
  occupyThreads();
  return writeZip(saved, [{ name: 'rows.csv', text: ROWS }], { signal: AbortSignal.abort() });
}

test.each([
  ['a download that is refused', () => fetchTo('/busy', { mostBytes: 1 }), { code: 'too_large' }],
  ['a zip that is stopped', stoppedZip, { name: 'AbortError' }],
])('%s makes no file after its caller has cleaned up', async (_, write, failure) => {
  await expect(write()).rejects.toMatchObject(failure);
  rmSync(saved, { force: true });

  await busy;
  // This waits its turn behind a file that is still being opened.
  await writeFile(join(root, 'later'), '');
  expect(existsSync(saved)).toBe(false);
});

test("a Google sheet that is viewed or published is read as the open tab's export", () => {
  const shared = `https://docs.google.com/spreadsheets/d/${'a'.repeat(44)}`;
  const published = `https://docs.google.com/spreadsheets/d/e/2PACX-${'a'.repeat(80)}`;
  expect(exportAddress(`${shared}/htmlview?gid=0#gid=7`)).toBe(`${shared}/export?format=csv&gid=7`);
  expect(exportAddress(`${published}/pubhtml?gid=7&single=true`)).toBe(`${published}/pub?output=csv&gid=7`);
  expect(exportAddress(`${published}/pub?output=xlsx`)).toBe(`${published}/pub?output=xlsx`);
});
