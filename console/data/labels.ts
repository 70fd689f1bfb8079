import type { InputOf, OutputOf } from '../../client/http.ts';
import { PLATFORM_NAMES, titleOf } from '../../domain/publishing/platforms.ts';

// Display labels for the API's enums.

export type Skill = OutputOf<'getSettings'>['alwaysAsk'][number];

export const SKILL_LABELS: Record<Skill, string> = {
  image: 'Images',
  video: 'Video',
  voice: 'Voice',
  music: 'Music',
  sfx: 'Sound effects',
  avatar: 'Avatars',
  lipsync: 'Lip-sync',
  graphics: 'Graphics',
  transcript: 'Transcripts',
  upscale: 'Upscaling',
  film: 'Films',
};

export type Platform = InputOf<'connectAccount'>['platform'];
export const PLATFORM_LABELS = Object.fromEntries(PLATFORM_NAMES.map((name) => [name, titleOf(name)])) as Record<
  Platform,
  string
>;

export const POSTURE_LABELS = {
  manual: 'Manual: only reads run unasked',
  guided: 'Guided: renders run unasked too',
  auto: 'Auto: small, undoable edits too',
};

export const WAIT_LABELS = {
  person: 'Waiting for a person',
  credits: 'Waiting for credits',
  brake: 'Held by the brake',
  provider: 'At the provider',
  provider_error: 'Retrying at the provider',
  restore: 'Checking after a restore',
  provider_account: 'Needs its provider key',
  provider_queue: 'In the provider’s queue',
  no_worker: 'Waiting for a worker',
  worker: 'With a worker',
  turn: 'Queued',
  time: 'Waiting for its time',
};
