import { join } from 'node:path';
import { bucketAt } from '../config/bucket.ts';
import type { Env } from '../config/env.ts';
import type { Bucket, Programs, Settings } from '../config/settings.ts';
import { homeOf, LOOPBACK } from './paths.ts';
import type { Part, StackState } from './state.ts';

const hasOwnTemporal = (env: Env) => Boolean(env.TEMPORAL_ADDRESS ?? env.TEMPORAL_PROFILE ?? env.TEMPORAL_CONFIG_FILE);

/** The parts that every command needs and that the user has not replaced with their own. */
export function embeddedParts(env: Env): Part[] {
  const own = {
    temporal: hasOwnTemporal(env),
    postgres: env.GREENLIGHT_DATABASE_URL,
    worker: env.GREENLIGHT_WORKER === 'external',
  };
  return (['temporal', 'postgres', 'worker'] as const).filter((part) => !own[part]);
}

export function storageFolderOf(env: Env): string {
  const url = env.GREENLIGHT_STORAGE_URL;
  return !url || url.startsWith('s3://') ? join(homeOf(env), 'storage') : url;
}

export function bucketOf(env: Env): Bucket | undefined {
  const url = env.GREENLIGHT_STORAGE_URL;
  return url?.startsWith('s3://') ? bucketAt(url, env, 'GREENLIGHT_STORAGE_URL') : undefined;
}

export async function temporalOf(env: Env, { temporal }: StackState): Promise<Settings['temporal']> {
  if (hasOwnTemporal(env)) return (await import('../config/temporal.ts')).loadTemporalSettings(env);
  // The namespace, key and TLS settings are for the user's own server. The embedded one has none.
  return { address: `${LOOPBACK}:${temporal?.port}`, namespace: 'default' };
}

export const databaseUrlOf = (env: Env, { postgres }: StackState): string =>
  env.GREENLIGHT_DATABASE_URL ?? postgres?.url ?? '';

/** Used until the first start has found the programs. */
const ON_PATH: Programs = { ffmpeg: 'ffmpeg', ffprobe: 'ffprobe', flite: 'flite' };

/** The user's own services where the environment names them, and the embedded ones otherwise. */
export const resolveSettings = async (env: Env, state: StackState): Promise<Settings> => ({
  databaseUrl: databaseUrlOf(env, state),
  storageFolder: storageFolderOf(env),
  bucket: bucketOf(env),
  temporal: await temporalOf(env, state),
  payloadCodec: env.GREENLIGHT_PAYLOAD_CODEC
    ? await (await import('../config/temporal.ts')).loadPayloadCodec(env.GREENLIGHT_PAYLOAD_CODEC)
    : undefined,
  taskQueue: env.GREENLIGHT_TASK_QUEUE,
  programs: state.programs ?? ON_PATH,
  // Only the embedded database gets a key file by default. Machines that share a database must be given one key.
  env: env.GREENLIGHT_DATABASE_URL
    ? env
    : { ...env, GREENLIGHT_SECRET_KEY_FILE: env.GREENLIGHT_SECRET_KEY_FILE ?? join(homeOf(env), 'secret.key') },
});
