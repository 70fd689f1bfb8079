import type { PayloadCodec } from '@temporalio/common';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { Env } from './env.ts';

/** Where a process finds its services and programs, whether they are embedded or the user's own. */
export interface Settings {
  databaseUrl: string;
  /** With a bucket, it holds only this machine's copies and scratch. */
  storageFolder: string;
  bucket?: Bucket;
  temporal: { address: string; namespace: string; apiKey?: string } & Pick<
    ClientConnectConfig['connectionOptions'],
    'tls' | 'metadata'
  >;
  /** A team's own, for every payload that Temporal stores. It encodes before GREENLIGHT_PAYLOAD_KEYS encrypts. */
  payloadCodec?: PayloadCodec;
  /** Media work goes to `<taskQueue>-media`, so that renders never starve approvals. */
  taskQueue: string;
  programs: Programs;
  /** Keys and tuning, such as FAL_KEY. None is ever stored or logged. */
  env: Env;
}

export interface Bucket {
  name: string;
  /** What a refusal calls it, if it is not the one for storage. */
  title?: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  endpoint: string;
  region?: string;
  /** Both or neither. With neither, keys come from AWS's credential chain, under `profile` if there is one. */
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
  profile?: string;
}

export interface Programs {
  ffmpeg: string;
  ffprobe: string;
  /** Speaks for the draft voice. */
  flite: string;
  /** Added to the environment of those programs, such as where their fonts are. */
  env?: Record<string, string>;
}
