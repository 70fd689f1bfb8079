import { join } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { Env } from '../config/env.ts';
import type { Bucket, Programs, Settings } from '../config/settings.ts';
import { Refusal } from '../domain/errors.ts';
import { homeOf, LOOPBACK } from './paths.ts';
import type { StackState } from './state.ts';

export const PART_NAMES = { temporal: 'Temporal', postgres: 'Postgres', worker: 'the worker', api: 'the API' };
export type Part = keyof typeof PART_NAMES;

/** The parts that the user has not replaced with their own. */
export function embeddedParts(env: Env): Part[] {
  const own = {
    temporal: env.TEMPORAL_ADDRESS,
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
  if (!url?.startsWith('s3://')) return undefined;
  const { hostname: name, pathname, searchParams, username, password } = URL.parse(url) ?? new URL('s3://');
  const endpoint = searchParams.get('endpoint') || env.AWS_ENDPOINT_URL;
  if (!name || !/^https?:\/\/[^/]+\/?$/.test(endpoint)) {
    throw new Refusal(
      'configuration',
      'GREENLIGHT_STORAGE_URL must look like s3://bucket/prefix?endpoint=https://host.',
    );
  }
  const accessKey = unescapeUrl(username) || env.AWS_ACCESS_KEY_ID;
  const secretKey = unescapeUrl(password) || env.AWS_SECRET_ACCESS_KEY;
  if (!accessKey || !secretKey)
    throw new Refusal('configuration', 'S3 storage needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.');
  return {
    name,
    endpoint,
    accessKey,
    secretKey,
    sessionToken: env.AWS_SESSION_TOKEN,
    prefix: unescapeUrl(pathname).replace(/\/*$/, '/').slice(1),
    region: searchParams.get('region') || env.AWS_REGION,
  };
}

/** The names are those that Temporal's own CLI reads. */
function tlsOf(env: Env): Pick<Settings['temporal'], 'tls'> {
  if (env.TEMPORAL_TLS === false) return { tls: false };
  const tls = {
    caPath: env.TEMPORAL_TLS_SERVER_CA_CERT_PATH,
    certPath: env.TEMPORAL_TLS_CLIENT_CERT_PATH,
    keyPath: env.TEMPORAL_TLS_CLIENT_KEY_PATH,
    serverName: env.TEMPORAL_TLS_SERVER_NAME,
  };
  if (!tls.certPath !== !tls.keyPath)
    throw new Refusal('configuration', 'TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH go together.');
  return env.TEMPORAL_TLS || Object.values(tls).some(Boolean) ? { tls } : {};
}

export function temporalOf(env: Env, { temporal }: StackState): Settings['temporal'] {
  // A namespace and a key belong to the user's own server. The embedded one has neither.
  if (!env.TEMPORAL_ADDRESS) return { address: `${LOOPBACK}:${temporal?.port}`, namespace: 'default' };
  const key = env.TEMPORAL_API_KEY ? { apiKey: env.TEMPORAL_API_KEY } : {};
  return { address: env.TEMPORAL_ADDRESS, namespace: env.TEMPORAL_NAMESPACE || 'default', ...key, ...tlsOf(env) };
}

export const databaseUrlOf = (env: Env, { postgres }: StackState): string =>
  env.GREENLIGHT_DATABASE_URL ?? postgres?.url ?? '';

/** Until the programs have been looked for. */
const ON_PATH: Programs = { ffmpeg: 'ffmpeg', ffprobe: 'ffprobe', flite: 'flite' };

export const settingsOf = (env: Env, state: StackState): Settings => ({
  databaseUrl: databaseUrlOf(env, state),
  storageFolder: storageFolderOf(env),
  bucket: bucketOf(env),
  temporal: temporalOf(env, state),
  taskQueue: env.GREENLIGHT_TASK_QUEUE,
  programs: state.programs ?? ON_PATH,
  // Workers that share a database of the user's own must be given one key, rather than each make theirs.
  env: env.GREENLIGHT_DATABASE_URL
    ? env
    : { ...env, GREENLIGHT_SECRET_KEY_FILE: env.GREENLIGHT_SECRET_KEY_FILE ?? join(homeOf(env), 'secret.key') },
});
