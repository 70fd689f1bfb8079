import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';

const MODEL_MAGIC = 0x67676d6c;
/** A download that breaks off is taken up again this many times, as long as each try brings more. */
const MOST_TRIES = 10;

/** As whisper.cpp's models/README.md lists them. */
export const PUBLISHED_SHA1 = new Map([
  ['tiny', 'bd577a113a864445d4c299885e0cb97d4ba92b5f'],
  ['tiny.en', 'c78c86eb1a8faa21b369bcd33207cc90d64ae9df'],
  ['base', '465707469ff3a37a2b9b8d8f89f2f99de7299dac'],
  ['base.en', '137c40403d78fd54d454da0f9bd998f78703390c'],
  ['small', '55356645c2b361a969dfd0ef2c5a50d530afd8d5'],
  ['small.en', 'db8a495a91d927739e50b3fc1cc4c6b8f6c2d022'],
  ['medium', 'fd9727b6e1217c2f614f9b698455c4ffd82463b4'],
  ['medium.en', '8c30f0e44ce9560643ebd10bbe50cd20eafd3723'],
  ['large-v1', 'b1caaf735c4cc1429223d5a74f0f4d0b9b59a299'],
  ['large-v2', '0f4c8e34f21cf1a914c59d8b3ce882345ad349d6'],
  ['large-v2-q5_0', '00e39f2196344e901b3a2bd5814807a769bd1630'],
  ['large-v3', 'ad82bf6a9043ceed055076d0fd39f5f186ff8062'],
  ['large-v3-q5_0', 'e6e2ed78495d403bef4b7cff42ef4aaadcfea8de'],
  ['large-v3-turbo', '4af2b29d7ec73d781377bfd1758ca957a807e941'],
  ['large-v3-turbo-q5_0', 'e050f7970618a659205450ad97eb95a18d69c9ee'],
]);

interface Download {
  url: string;
  sha1?: string;
  signal?: AbortSignal;
  /** Called at each tenth. */
  onProgress?(percent: number): Promise<void>;
}

/** Each byte is written at its own offset, so two workers that fetch one model at once do each other no harm. */
async function fetchRest(file: FileHandle, { url, signal, onProgress }: Download): Promise<void> {
  const { size } = await file.stat();
  const headers = { 'accept-encoding': 'identity', ...(size > 0 && { range: `bytes=${size}-` }) };
  const response = await fetch(url, { signal, headers });
  // Nothing is left to fetch.
  if (response.status === 416) return;
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  let at = response.status === 206 ? size : 0;
  const total = at + Number(response.headers.get('content-length') ?? Infinity);
  let tenths = -1;
  for await (const bytes of response.body) {
    at += (await file.write(bytes, 0, bytes.length, at)).bytesWritten;
    if (Math.floor((10 * at) / total) === tenths) continue;
    tenths = Math.floor((10 * at) / total);
    await onProgress?.(10 * tenths);
  }
  await file.truncate(at);
}

async function problemWith(file: FileHandle, sha1?: string): Promise<string | undefined> {
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
  if (buffer.readUInt32LE() !== MODEL_MAGIC) return 'what came is not a model';
  if (!sha1) return undefined;
  const hash = createHash('sha1');
  for await (const bytes of createReadStream('', { fd: file.fd, start: 0, autoClose: false })) hash.update(bytes);
  return hash.digest('hex') === sha1 ? undefined : 'its checksum is not the published one';
}

/** Fetches a whisper.cpp model, going on from whatever an earlier try left. It takes its name only once it is checked. */
export async function fetchModel(path: string, download: Download): Promise<void> {
  const part = `${path}.part`;
  await mkdir(dirname(path), { recursive: true });
  const file = await open(part, constants.O_RDWR | constants.O_CREAT);
  try {
    for (let tries = 1; ; tries++) {
      const { size } = await file.stat();
      try {
        await fetchRest(file, download);
        break;
      } catch (error) {
        if (download.signal?.aborted || tries === MOST_TRIES || (await file.stat()).size <= size) throw error;
      }
    }
    const problem = await problemWith(file, download.sha1);
    if (problem) {
      await rm(part, { force: true });
      throw new Error(problem);
    }
    await file.sync();
    await rename(part, path).catch((error) => {
      if (!existsSync(path)) throw error;
    });
  } finally {
    await file.close();
  }
}
