import type { Fault } from '../runs/run.ts';
import type { PlatformName, Visibility } from './platforms.ts';

// Workflows import this file, so it holds types and plain data only.

/** What a platform lets one account post. */
export interface Allowance {
  visibilities: Visibility[];
  mostSeconds: number;
}

/** All that planners and people see of a connected account. */
export interface Account extends Allowance {
  id: string;
  platform: PlatformName;
  name: string;
  /** Set once the platform has turned its sign-in down. */
  problem: string | null;
}

/** What a person confirms. The plan's hash covers it. */
export interface PostOrder {
  account: Pick<Account, 'id' | 'platform' | 'name'>;
  text: string;
  description: string;
  visibility: Visibility;
  madeForKids: boolean;
  sponsored: boolean;
  /** As `dueTime` reads it. Null is as soon as the file is ready. */
  time: { at: string; zone: string } | null;
  review: boolean;
  /** One file to post, in place of what the run made. */
  asset: string | null;
  /** The label of the film's video that goes in place of its master, such as 9x16. */
  cut?: string;
  /** How many videos the card showed, and a hash of what is in them. */
  count: number;
  content: string;
}

export const POST_STATES = [
  'ready',
  'uploading',
  'finishing',
  'processing',
  'posted',
  'unknown',
  'failed',
  'skipped',
] as const;
export type PostState = (typeof POST_STATES)[number];

/** What a publish step does next. */
export type PostAction =
  | { next: 'send'; post: string }
  | { next: 'sleepUntilDue'; ms: number }
  | { next: 'fail'; fault: Fault }
  | { next: 'finish' }
  | { next: 'waitForUser' };
