export const BLOCKER_CODES = [
  'not_understood',
  'bad_answer',
  'unsupported',
  'contradiction',
  'nothing_to_do',
  'too_many_steps',
  'step_refused',
  /** A step needs a key or a setting that is missing. */
  'not_configured',
  'analysis_failed',
  'brief_unmet',
  /** A schedule's feed is down, empty or reshaped. */
  'feed_unusable',
  'over_limit',
  'exceeds_approval',
  /** On plans that were stored before blockers had codes. */
  'unknown',
] as const;
export type BlockerCode = (typeof BLOCKER_CODES)[number];

/** A reason why a plan cannot run. Programs read `code`, and people read `text`. */
export interface Blocker {
  code: BlockerCode;
  text: string;
  /** With `bad_answer`: what the user answered, and what is wrong with it. */
  answer?: { text: string; problem: string };
}
