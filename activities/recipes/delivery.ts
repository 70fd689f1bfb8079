import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { openDestination } from '../../adapters/delivery/destination.ts';
import { formatCalled } from '../../adapters/files/out-file.ts';
import { refuse } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import type { MaySpread } from '../../domain/parts.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import {
  type Delivery,
  hashOfFile,
  type ManifestEntry,
  manifestName,
  manifestText,
} from '../../domain/recipes/delivery.ts';
import { addressIn, fileNames, formatOf, type RowFile, rowFile } from '../../domain/recipes/naming.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { getAsset } from '../../store/projects/assets.ts';
import * as store from '../../store/recipes/deliveries.ts';
import { rowResults } from '../../store/recipes/recipes.ts';
import { resultsIn } from '../../store/runs/deliverables.ts';
import { releaseLock, takeLock } from '../../store/runs/locks.ts';
import { getRun } from '../../store/runs/runs.ts';
import { type ExportRequest, partsOfExports, renderToLibrary, withNextShapes } from '../projects/export.ts';
import type { Services } from '../services.ts';

const MOST_FILES_ANNOUNCED = 100;
const LOCK_POLL_MS = 250;

type RowOfBatch = { run: string; number: number };
type Ready = RowFile & { asset: Asset };

/** Undefined if it has yet to be rendered in this format. */
async function readyAsset({ db }: Services, { workspace, what, format }: ExportRequest): Promise<Asset | undefined> {
  const asset = what.asset ? await getAsset(db, workspace, what.asset) : undefined;
  return asset && extname(asset.file) === `.${format}` ? asset : undefined;
}

/** Each file is staged, entered in the record and then revealed, so a crash at any point neither loses it nor brings it twice. */
async function writeFiles({ db, storage, env }: Services, row: store.DueRow, number: number, ready: Ready[]) {
  const destination = openDestination(row.delivery.root, env);
  const names = fileNames(row.name, ready);
  const files: ManifestEntry['files'] = [];
  for (const [index, { asset, shape }] of ready.entries()) {
    const name = names[index] as string;
    const entered = await store.findBatchFile(db, row.chain, name);
    if (entered && entered.number !== number) refuse(`Row ${entered.number} has a file called ${quoted(name)} too.`);
    const parcel = { owner: row.chain, name, sha256: hashOfFile((entered ?? asset).file) };
    if (!entered) {
      await destination.stage(parcel, await storage.pathOf(asset.file));
      await store.insertBatchFile(db, row.chain, { number, name, shape, asset: asset.id, file: asset.file });
    }
    await destination.reveal(parcel);
    files.push({ name, shape, sha256: parcel.sha256 });
  }
  return files;
}

/** Batches that deliver to one name take turns, so the second finds the first's files and does not send them again. */
async function aloneAtName<T>(db: Db, { id, delivery, name }: store.DueRow, write: () => Promise<T>): Promise<T> {
  const key = derivedId('delivery', delivery.root, name);
  const { cancellationSignal: signal } = Context.current();
  while (await takeLock(db, key, id)) await sleep(LOCK_POLL_MS, undefined, { signal });
  return write().finally(() => releaseLock(db, key, id));
}

async function deliver(services: Services, input: RowOfBatch & MaySpread, mayRender: boolean) {
  const { run, number } = input;
  const { db } = services;
  const row = await store.findDueRow(db, run, number);
  if (!row) return 'done';
  const format = formatCalled(formatOf(row.name)) as RenderFormat;
  const { workspace } = row;
  const results = [];
  for (const what of await resultsIn(db, await getRun(db, row.madeBy), format)) {
    const request = { workspace, what, format: formatCalled(formatOf(what.suffix ?? row.name)) ?? format };
    results.push({ request, asset: await readyAsset(services, request) });
  }
  const toRender = results.flatMap(({ request, asset }) => (asset ? [] : request));
  if (toRender.length > 0 && !mayRender) return 'needsRender';
  const parts = await partsOfExports(services, input, toRender);
  if (parts) return parts;

  const ready: Ready[] = [];
  for (const { request, asset: made } of results) {
    const asset =
      made ?? (await getAsset(db, workspace, await renderToLibrary(services, withNextShapes(request, toRender))));
    ready.push({ asset, ...rowFile(request.what, asset) });
  }
  const files = await aloneAtName(db, row, () => writeFiles(services, row, number, ready));
  await store.markDelivered(db, row.chain, number, {
    id: row.label,
    status: 'delivered',
    run: row.madeBy,
    problem: null,
    files,
  });
  return 'done';
}

/** Delivers a row's files, if the row is made and its own steps rendered them. */
export const deliverRow = (services: Services, input: RowOfBatch) => deliver(services, input, false);

export const renderAndDeliverRow = (services: Services, input: RowOfBatch & MaySpread) =>
  deliver(services, input, true);

export async function recordUndelivered({ db }: Services, input: RowOfBatch & { reason: string }): Promise<void> {
  const row = await store.findDueRow(db, input.run, input.number);
  if (row)
    await store.markUndeliverable(db, row, input.number, `It is made, and could not be delivered. ${input.reason}`);
}

/** The batch's own rows, and for a schedule, those that its other occurrences delivered. A row that failed keeps its last files. */
async function entriesOf({ db }: Services, { id, chain }: store.Batch): Promise<ManifestEntry[]> {
  const earlier = new Map((await store.earlierEntries(db, chain)).map(({ key, entry }) => [key, entry]));
  const own = (await rowResults(db, id)).map(({ key, label, status, run, problem, files }) => ({
    key: key ?? '',
    id: label,
    status: files.length ? 'delivered' : status,
    run,
    problem,
    files: files.map(({ name, shape, file }) => ({ name, shape, sha256: hashOfFile(file) })),
  }));
  const keys = new Set(own.map(({ key }) => key));
  return [
    ...own.map(({ key, ...entry }) =>
      entry.files.length ? entry : { ...entry, files: earlier.get(key)?.files ?? [] },
    ),
    ...[...earlier].flatMap(([key, entry]) => (keys.has(key) ? [] : entry)),
  ];
}

/** Writes the manifest of a batch whose rows have all ended, and then has its webhook sent. */
export async function closeDelivery(services: Services, input: { run: string }): Promise<void> {
  const { db, env } = services;
  const run = await getRun(db, input.run);
  const { root, recipe } = run.inputs.delivery as Delivery;
  const rows = await rowResults(db, run.id);
  const delivered = rows.filter(({ files }) => files.length > 0);
  if (delivered.length === 0) return;

  const about = { recipe, run: run.id, schedule: await store.scheduleOf(db, run.chain) };
  // Another occurrence may deliver rows meanwhile, and the manifest that stays must have them.
  for (let written = ''; ; ) {
    const text = manifestText(about, await entriesOf(services, run));
    if (text === written) break;
    await openDestination(root, env).writeText(manifestName(recipe), text);
    written = text;
  }
  const files = delivered.flatMap((row) =>
    row.files.map(({ name, shape }) => ({ row: row.label, shape, address: addressIn(root, name) })),
  );
  await store.announceDelivery(db, run.id, {
    manifest: addressIn(root, manifestName(recipe)),
    rows: { delivered: delivered.length, failed: rows.length - delivered.length },
    files: files.slice(0, MOST_FILES_ANNOUNCED),
  });
}
