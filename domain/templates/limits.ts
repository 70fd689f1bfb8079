import { Refusal } from '../errors.ts';

/** What one template may ask of the engine, each set above real use. Lengths are in CSS pixels. */
export const TEMPLATE_LIMITS = {
  characters: 100_000,
  elements: 1_000,
  depth: 32,
  rules: 1_000,
  selectorParts: 24,
  slots: 100,
  /** Of one declaration, with its variables put in. */
  valueCharacters: 5_000,
  videos: 6,
  blurRadius: 200,
  /** Shadows and blurs, in all. */
  blurs: 48,
  /** Of any box, as it is laid out and transformed. */
  boxPixels: 20_000,
  seconds: 3_600,
} as const;

/** A template's fault, with the line of its file to look at. */
export function refuseAt(line: number, problem: string): never {
  throw new Refusal('bad_input', `Line ${line} of the template: ${problem}`);
}

export function requireAtMost(amount: number, limit: keyof typeof TEMPLATE_LIMITS, what: string, line?: number): void {
  if (amount <= TEMPLATE_LIMITS[limit]) return;
  const [found, most] = [Math.ceil(amount), TEMPLATE_LIMITS[limit]].map((each) => each.toLocaleString('en'));
  const place = line ? `Line ${line} of the template` : 'The template';
  throw new Refusal('too_large', `${place} has ${found} ${what}, over the limit of ${most}.`);
}
