import { createHash } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { access, copyFile, mkdir, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { bucketAt } from '../../config/bucket.ts';
import type { Env } from '../../config/env.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { formatOf, isBucketUrl } from '../../domain/recipes/naming.ts';
import { openBucketClient } from '../../store/media/bucket-client.ts';
import { isMissing } from '../../store/media/bucket-errors.ts';
import { uploadFile } from '../../store/media/bucket-upload.ts';
import { flush } from '../../store/media/storage.ts';
import { replaceFile } from '../files/out-file.ts';

const CONTENT_TYPES: Record<string, string> = {
  mp4: 'video/mp4',
  mov: 'video/quicktime',
  mkv: 'video/x-matroska',
  webm: 'video/webm',
  mp3: 'audio/mpeg',
  wav: 'audio/wav',
  m4a: 'audio/mp4',
  vtt: 'text/vtt',
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
};

/** A file to deliver. `owner` keeps apart two batches that write one name at once. */
interface Parcel {
  owner: string;
  name: string;
  sha256: string;
}

/** A folder or a prefix in a bucket. A file arrives whole, in two steps, between which the caller makes its record. */
export interface Destination {
  /** Refuses one that could not be written to. */
  check(): Promise<void>;
  /** Gets a file ready, out of sight. It does nothing if the same bytes are there already. */
  stage(parcel: Parcel, path: string): Promise<void>;
  /** Moves a staged file into its place. Doing so again changes nothing, even if someone has taken the file away. */
  reveal(parcel: Parcel): Promise<void>;
  writeText(name: string, text: string): Promise<void>;
}

async function holds(path: string, sha256: string): Promise<boolean> {
  const hash = createHash('sha256');
  return pipeline(createReadStream(path), hash).then(
    () => hash.digest('hex') === sha256,
    () => false,
  );
}

function openFolder(root: string): Destination {
  const stagedAt = ({ owner, name }: Parcel) =>
    join(root, dirname(name), `.greenlight-${hashOf([owner, name]).slice(0, 20)}.part`);
  const unwritable = ({ code }: NodeJS.ErrnoException): never => {
    throw new Refusal('configuration', `The folder ${root} cannot be written to (${code}).`);
  };
  async function write(path: string, fill: (temporary: string) => Promise<unknown>): Promise<void> {
    await mkdir(dirname(path), { recursive: true }).catch(unwritable);
    await replaceFile(path, (temporary) => fill(temporary).then(() => flush(temporary))).catch(unwritable);
  }
  return {
    async check() {
      let folder = root;
      while (!(await stat(folder).catch(() => undefined))) folder = dirname(folder);
      await access(`${folder}/`, constants.W_OK).catch(() =>
        refuse(`${root} cannot be written to: ${folder} is a file, or read-only.`),
      );
    },
    async stage(parcel, path) {
      if (await holds(join(root, parcel.name), parcel.sha256)) return;
      await write(stagedAt(parcel), (temporary) => copyFile(path, temporary, constants.COPYFILE_FICLONE));
    },
    reveal: (parcel) =>
      rename(stagedAt(parcel), join(root, parcel.name)).then(
        () => flush(dirname(stagedAt(parcel))),
        (error) => (error.code === 'ENOENT' ? undefined : unwritable(error)),
      ),
    writeText: (name, text) => write(join(root, name), (temporary) => writeFile(temporary, text)),
  };
}

/** An upload is seen only once it is whole, so staging is all there is. An object carries its hash, by which a repeat knows it. */
function openPrefix(root: string, env: Env): Destination {
  const bucket = bucketAt(root, env, 'The address to deliver to');
  const ask = openBucketClient({ ...bucket, title: `The bucket ${bucket.name}` });
  const statOf = (name: string) =>
    ask((client) =>
      client
        .statObject(bucket.name, bucket.prefix + name)
        .catch((error) => (isMissing(error) ? undefined : Promise.reject(error))),
    );
  return {
    async check() {
      if (!(await ask((client) => client.bucketExists(bucket.name))))
        refuse(`The bucket ${bucket.name} does not exist.`);
    },
    async stage({ name, sha256 }, path) {
      if ((await statOf(name))?.metaData.sha256 === sha256) return;
      const type = CONTENT_TYPES[formatOf(name)] ?? 'application/octet-stream';
      const headers = { 'Content-Type': type, 'x-amz-meta-sha256': sha256 };
      await ask((client) => uploadFile(client, bucket.name, bucket.prefix + name, path, headers));
    },
    reveal: async () => {},
    async writeText(name, text) {
      const body = Buffer.from(text);
      await ask((client) =>
        client.putObject(bucket.name, bucket.prefix + name, body, body.length, { 'Content-Type': 'application/json' }),
      );
    },
  };
}

export const openDestination = (root: string, env: Env): Destination =>
  isBucketUrl(root) ? openPrefix(root, env) : openFolder(root);
