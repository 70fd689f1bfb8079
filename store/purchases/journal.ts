import { Readable } from 'node:stream';
import type { Storage } from '../media/storage.ts';
import type { PurchaseIn, SentAs } from './purchases.ts';

// Each paid request is written to storage before it is sent, so that a restore of Postgres forgets no charge.

const FOLDER = 'journal';
const DAY_MS = 24 * 3600_000;
/** As long as providers keep their history. */
const KEPT_DAYS = 30;

/** A day has thousands of entries. Read in turn, each would wait behind all that a busy worker has to do. */
const READS_AT_ONCE = 64;

type Sent = PurchaseIn<'submitting' | 'submitted'>;

export type JournalEntry = Pick<
  Sent,
  'workspace' | 'digest' | 'order' | 'model' | 'credits' | 'owner' | 'account' | 'request' | 'sentAt'
> &
  SentAs & { ownKey: boolean };

const folderOf = (time: number) => `${FOLDER}/${new Date(time).toISOString().slice(0, 10)}`;
const nameOf = ({ sentAt, chain, owner }: Sent) => `${folderOf(Date.parse(sentAt))}/${chain}/${owner}`;
const oldestKept = () => Date.now() - KEPT_DAYS * DAY_MS;

function* foldersBetween(from: Date, to: Date): Generator<string> {
  const first = Math.max(from.getTime(), oldestKept());
  for (let day = first - (first % DAY_MS); day <= to.getTime(); day += DAY_MS) yield folderOf(day);
}

export function writeJournalEntry(storage: Storage, purchase: Sent, ownKey: boolean): Promise<void> {
  const { id, hold, workspace, digest, order, model, credits, owner, account, request, sentAt } = purchase;
  // A file's name and origin are words of another run, which may be erased first.
  const files = order.files.flatMap((wanted) =>
    purchase.files.filter((row) => row.id === wanted).map((row) => ({ ...row, name: '', origin: null })),
  );
  const sent = { owner, account, ownKey, request, sentAt };
  const entry: JournalEntry = { id, hold, files, workspace, digest, order, model, credits, ...sent };
  return storage.writeMarker(nameOf(purchase), JSON.stringify(entry));
}

/** For a request that was certainly not billed. It never throws: an entry that stays is only searched for after a restore. */
export const removeJournalEntry = (storage: Storage, purchase: Sent) =>
  storage.removeMarker(nameOf(purchase)).catch(() => {});

/** A power cut can leave an entry empty or torn, and other programs leave files of their own. */
function entryIn(text = ''): JournalEntry | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function* readJournal(storage: Storage, from: Date, to: Date): AsyncGenerator<[string, JournalEntry]> {
  const read = async (name: string) => [name, entryIn(await storage.readMarker(name))];
  for (const folder of foldersBetween(from, to)) {
    const names = Readable.from(storage.markersUnder(folder, READS_AT_ONCE));
    for await (const [name, entry] of names.map(read, { concurrency: READS_AT_ONCE })) {
      if (entry && new Date(entry.sentAt) >= from && new Date(entry.sentAt) <= to) yield [name, entry];
    }
  }
}

/** Entries hold prompts, so they go when their runs are erased. */
export async function eraseFromJournal(storage: Storage, chain: string, from: Date, to: Date): Promise<void> {
  for (const folder of foldersBetween(from, to)) await storage.removeMarkersUnder(`${folder}/${chain}`);
}

export async function expireJournal(storage: Storage): Promise<void> {
  let removed: string | undefined;
  for await (const name of storage.markersUnder(FOLDER)) {
    const day = name.split('/', 2).join('/');
    if (day >= folderOf(oldestKept())) return;
    if (day !== removed) await storage.removeMarkersUnder(day);
    removed = day;
  }
}
