import { Refusal } from './errors.ts';

/** Every input's upper bound, each set above real use. */
export const LIMITS = {
  /** Of one character or place. */
  referencePictures: 4,
  requestCharacters: 50_000,
  /** Of a screenplay or a storyboard that is sent as a file. */
  scriptCharacters: 500_000,
  textCharacters: 5_000,
  nameCharacters: 200,
  metadataBytes: 16_384,
  filesPerRun: 1_000,
  mediaBytes: 50 * 2 ** 30,
  downloadBytes: 2 * 2 ** 30,
  documentBytes: 20 * 2 ** 20,
  timelineSeconds: 24 * 3600,
  timelineItems: 50_000,
  timelineTracks: 200,
  itemEffects: 24,
  canvasPixels: 8192,
  sourcePixels: 16_384,
  /** Of all the frames of an animated picture together. */
  animationPixels: 300_000_000,
  animationSeconds: 120,
  svgBytes: 10_000_000,
  /** Of all its WebP and AVIF pictures together, which are converted before it is drawn. */
  svgEmbeddedPixels: 100_000_000,
  /** To draw one. */
  svgSeconds: 30,
  recipeSlots: 500,
  tableColumns: 1_000,
  workbookPartBytes: 100 * 2 ** 20,
  /** With its slots filled in. */
  recipeCharacters: 2_000_000,
  /** These three count every row of a plan, with the recipes nested in it. */
  batchSteps: 200_000,
  batchValueCharacters: 30_000_000,
  batchCharacters: 300_000_000,
  stepsTimesItems: 2_000_000,
  wordReferences: 5_000,
  corrections: 20_000,
  audioTracks: 64,
  clockJumps: 500,
  /** Jumps, and every wait of over a second for a picture or a sound. */
  clockBreaks: 200_000,
  credits: 1_000_000_000,
} as const;

export function requireWithin(amount: number, limit: number, what: string): void {
  if (amount <= limit) return;
  throw new Refusal(
    'too_large',
    `${what}: ${amount.toLocaleString('en')} is over the limit of ${limit.toLocaleString('en')}.`,
  );
}
