import type { FalFault } from '../support/fal-faults.ts';
import { seeded } from '../support/seeded.ts';
import { image, place } from '../support/steps.ts';

type Interference = 'cancel' | 'terminate' | 'reset';

export interface Errand {
  index: number;
  steps: { tool: string; input: unknown }[];
  /** The prompt of each purchase that its steps make. A film writes its own. */
  prompts: string[];
  isFilm: boolean;
  /** A fault that its first job cannot survive. */
  doom?: FalFault;
  /** What an operator does to it once it has bought something. */
  interference?: Interference;
}

/** Typed into every request, to see whether it is kept anywhere. */
export const TYPED_SECRET = `sk-${'Chaos0'.repeat(6)}`;

const FILM_EVERY = 25;
const RESET_EVERY = 30;
/** One run in this many is meant not to complete, for each of these reasons in turn. */
const STOPPED_EVERY = 50;
const STOPS = ['terminate', 'content-policy', 'cancel', 'expired', 'locked-account', 'unusable'] as const;

const voice = (text: string) => ({ tool: 'generate.voice', input: { text } });
const animate = (prompt: string) => ({
  tool: 'generate.video',
  input: { prompt, seconds: 3, startImage: { step: 1 } },
});

function film(index: number) {
  const input = {
    about: `bakery number ${index}`,
    tier: 'stills',
    shots: 2,
    seconds: 5,
    resolution: 180,
    music: false,
  };
  return { prompts: [], steps: [{ tool: 'film.produce', input }] };
}

function purchases(index: number, roll: number): Pick<Errand, 'steps' | 'prompts'> {
  const [a, b, c] = ['first', 'second', 'third'].map((part) => `The ${part} part of errand ${index}.`) as string[];
  // Neighbours that send the very same request, and must not take each other's job.
  const shared = `The same picture as all of batch ${Math.floor(index / 40)}.`;
  if (roll < 0.05) return { prompts: [shared], steps: [image(shared)] };
  if (roll < 0.5) return { prompts: [a], steps: [image(a), place(1)] };
  if (roll < 0.8) return { prompts: [a, b, c], steps: [image(a), image(b), image(c), place(2)] };
  if (roll < 0.9) return { prompts: [a, b], steps: [image(a), voice(b), place(1)] };
  return { prompts: [a, b], steps: [image(a), animate(b), place(2)] };
}

/** The same seed always gives the same errands. */
export function errandsFor(seed: number, runs: number): Errand[] {
  const random = seeded(`${seed} errands`);
  return Array.from({ length: runs }, (_, index) => {
    const roll = random();
    const isFilm = index % FILM_EVERY === 3;
    const stop = index % STOPPED_EVERY === 7 ? STOPS[Math.floor(index / STOPPED_EVERY) % STOPS.length] : undefined;
    const errand = { index, isFilm, ...(isFilm ? film(index) : purchases(index, stop ? 0.6 : roll)) };
    if (stop === 'cancel' || stop === 'terminate') return { ...errand, interference: stop };
    if (stop) return { ...errand, doom: stop };
    return index % RESET_EVERY === 18 ? { ...errand, interference: 'reset' } : errand;
  });
}
