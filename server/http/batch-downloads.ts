import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { parseInput } from '../../domain/input.ts';
import type { Caller } from '../../operations/operation.ts';
import { filesOfRows, resultsCsv, rowsOfBatch } from '../../operations/recipes/batch-download.ts';
import { aboutRun } from '../../operations/schemas.ts';
import type { RowResult } from '../../store/recipes/recipes.ts';
import { authorize } from './auth.ts';
import type { App, RequestContext } from './context.ts';
import { withoutPaths } from './downloads.ts';

const attachment = (type: string, name: string) => ({
  'Content-Type': type,
  'Content-Disposition': `attachment; filename="${name}"`,
});

async function batchOf(c: RequestContext, operation: string) {
  const caller = await authorize(c, operation, { role: 'viewer' });
  return { caller, rows: await rowsOfBatch(caller, parseInput(aboutRun, c.req.param()).run) };
}

async function sendCsv(c: RequestContext): Promise<Response> {
  const { rows } = await batchOf(c, 'exportRowResults');
  return c.body(withoutPaths(c, resultsCsv(rows)), 200, attachment('text/csv; charset=utf-8', 'results.csv'));
}

/** Adds a file only once the last has been read, so a download that is given up renders and fetches no more. */
async function fill(c: RequestContext, zip: ZipFile, caller: Caller, batch: RowResult[], signal: AbortSignal) {
  const [rows, names]: [RowResult[], string[][]] = [[], []];
  for await (const { row, files } of filesOfRows(caller, batch)) {
    for (const { name, file } of files) {
      const bytes = createReadStream(await caller.storage.pathOf(file), { signal });
      zip.addReadStream(bytes, name, { compress: false });
      await finished(bytes);
    }
    rows.push(row);
    names.push(files.map(({ name }) => name));
  }
  zip.addBuffer(Buffer.from(withoutPaths(c, resultsCsv(rows, names))), 'results.csv');
  zip.end();
}

async function sendZip(c: RequestContext): Promise<Response> {
  const { caller, rows } = await batchOf(c, 'exportRowFiles');
  const [zip, closed] = [new ZipFile(), new AbortController()];
  const output = (zip.outputStream as Readable).once('close', () => closed.abort());
  // Once the headers are sent, breaking the connection is the only way to say that the file is not whole.
  function breakOff(error: Error) {
    if (!closed.signal.aborted) c.var.server.log.error({ err: error, requestId: c.var.requestId }, 'A download failed');
    output.destroy(error);
  }
  zip.on('error', breakOff);
  void fill(c, zip, caller, rows, closed.signal).catch(breakOff);
  return c.body(Readable.toWeb(output) as ReadableStream, 200, attachment('application/zip', 'results.zip'));
}

export function addBatchDownloads(app: App): void {
  app.get('/v1/runs/:run/results.csv', sendCsv);
  app.get('/v1/runs/:run/results.zip', sendZip);
}
