import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { MIMEType } from 'node:util';
import { messageOf, Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { columnsFor, type Recipe, slotKey } from '../../domain/recipes/recipe.ts';
import { decodeText, readDocument } from '../files/text-file.ts';
import type { MediaServices } from '../media-services.ts';

const FEED_WITHIN_MS = 60_000;
const ZIP = Buffer.from('PK\x03\x04', 'latin1');
const COMPOUND_FILE = Buffer.from('d0cf11e0', 'hex');

/** Where rows are read from: a URL, or the absolute path of a file. */
export interface Feed {
  address: string;
  /** Of its text, if that is not UTF-8 and its server does not say so. */
  encoding?: string;
}

export const isUrl = (address: string): boolean => /^https?:\/\//i.test(address);

/** A URL may hold a secret, so only its host is ever shown. */
export const feedName = (address: string): string =>
  isUrl(address) ? (URL.parse(address)?.host ?? 'its address') : address;

const SHEETS = String.raw`^(https://docs\.google\.com/spreadsheets/(?:u/\d+/)?d/`;
const SHARED_SHEET = new RegExp(String.raw`${SHEETS}[\w-]{20,})(?:/(?:edit|view|htmlview|preview)|/?(?:[?#]|$))`);
const PUBLISHED_SHEET = new RegExp(String.raw`${SHEETS}e/[\w-]{20,})/pubhtml`);

/** The address of a Google sheet in the browser, shared or published to the web, becomes that of its CSV export. */
export function exportAddress(address: string): string {
  const [shared, published] = [SHARED_SHEET, PUBLISHED_SHEET].map((form) => form.exec(address)?.[1]);
  const csv = (shared && `${shared}/export?format=csv`) ?? (published && `${published}/pub?output=csv`);
  // The fragment, which comes last, names the tab that is open.
  const [, tab] = /^.*[?&#]gid=(\d+)/.exec(address) ?? [];
  return csv ? `${csv}${tab ? `&gid=${tab}` : ''}` : address;
}

function charsetOf(contentType: string | null): string | undefined {
  try {
    return new MIMEType(contentType ?? '').params.get('charset') ?? undefined;
  } catch {
    return undefined;
  }
}

/** A feed's bytes as they are now, and their encoding if that is known. */
export async function readFeed({ storage, env }: MediaServices, { address, encoding }: Feed) {
  if (!isUrl(address)) return { bytes: await readDocument(address), encoding };
  const { download } = await import('../http/transfer.ts');
  return storage.withScratch(async (folder) => {
    const path = join(folder, 'feed');
    const headers = await download(exportAddress(address), path, {
      trustedOrigin: env.GREENLIGHT_MEDIA_ORIGIN,
      mostBytes: LIMITS.documentBytes,
      signal: AbortSignal.timeout(FEED_WITHIN_MS),
    }).catch((error) => {
      throw new Refusal(
        error.code === 'too_large' ? error.code : 'bad_input',
        `The feed cannot be read. ${whyNotFetched(error)}`,
      );
    });
    return { bytes: await readFile(path), encoding: encoding ?? charsetOf(headers?.get('content-type') ?? null) };
  });
}

export function whyNotFetched(error: unknown): string {
  if ((error as Error).name === 'TimeoutError') return 'The download took too long.';
  const isGuarded = error instanceof Refusal && error.code === 'refused';
  return `${messageOf(error)}${isGuarded ? ' GREENLIGHT_MEDIA_ORIGIN allows one origin of your own.' : ''}`;
}

export const isWorkbook = (bytes: Uint8Array): boolean => ZIP.equals(bytes.subarray(0, ZIP.length));

/**
 * A table as text. A workbook becomes a JSON list of lists, with its cells as the sheet shows them, but for those under
 * a number slot, which stay numbers.
 */
export async function tableText(
  bytes: Uint8Array,
  { slots }: Pick<Recipe, 'slots'>,
  { address, encoding }: Feed,
): Promise<string> {
  if (COMPOUND_FILE.equals(bytes.subarray(0, COMPOUND_FILE.length)))
    refuse('The rows are an old .xls workbook, or one with a password. Save them as XLSX or CSV.');
  if (!isWorkbook(bytes)) return decodeText(bytes, { name: basename(feedName(address)), encoding });

  const { readSheet } = await import('./xlsx.ts');
  const numberNames = Object.keys(slots).flatMap((name) =>
    slots[name]?.type === 'number' ? columnsFor({ slots }, name) : [],
  );
  const numberColumns = new Set<number>();
  const rows = Array.from(readSheet(bytes), (cells = []) =>
    cells.map(({ text, number }, column) => {
      if (numberNames.includes(slotKey(text))) numberColumns.add(column);
      return numberColumns.has(column) ? (number ?? text) : text;
    }),
  );
  return JSON.stringify(rows);
}
