import { sum } from 'd3-array';
import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { spokenSeconds } from '../purchases/order.ts';
import { id } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import { distribute } from './timing.ts';

export const MAX_SHOTS = 2000;
export const MAX_CHARACTERS = 3;
export const MAX_SHOT_SECONDS = 60;

const name = z.string().trim().max(LIMITS.nameCharacters);
const prose = z.string().trim().max(1000);

export const shot = z.object({
  scene: name.default('').describe('The name of its scene, or empty'),
  prompt: prose.min(1).describe('What the picture shows, in one or two sentences. Never ask for text or logos in it'),
  style: prose.optional().describe("Only if it departs from the film's: its own medium, light and colour"),
  seconds: z.number().min(0.5).max(150),
  camera: z.enum(['push', 'pull', 'left', 'right', 'hold']).default('push'),
  transition: z.enum(['cut', 'dissolve']).default('cut').describe('How it follows the shot before'),
  narration: prose.default('').describe('What the narrator says over it, or empty'),
  title: name.default('').describe('Words laid over the picture, or empty'),
  characters: z.array(name).max(MAX_CHARACTERS).default([]).describe('The names of those in view'),
  asset: id.optional().describe("The id of the person's own photo or clip, if that is this shot's picture"),
});
export type Shot = z.infer<typeof shot>;

export const character = z.object({
  name: name.min(1),
  look: prose.describe('Enough to draw them the same way every time'),
  photo: id.optional().describe("The id of the person's own photo of them"),
});

/** The plan of a film: data that a person can read, edit and approve. Shots count from 1. */
export const board = z.object({
  title: name.min(1),
  style: prose.default('').describe('The look that every shot shares: medium, light, colour'),
  music: prose.default('').describe('The music, for a composer'),
  characters: z.array(character).max(MAX_CHARACTERS).default([]).describe('People, creatures or products that recur'),
  scenes: z
    .array(z.object({ name: name.min(1), setting: prose }))
    .max(200)
    .default([]),
  shots: z.array(shot).min(1).max(MAX_SHOTS),
});
export type Board = z.infer<typeof board>;
export type BoardHead = Omit<Board, 'shots'>;

/** Quiet before a shot's narration, and after it. */
const BREATH_SECONDS = 0.3;

/** The shortest shot that fits a line, rounded up to a half-second as all lengths on a board are. */
export const secondsToSay = (narration: string): number =>
  narration ? Math.ceil(2 * (spokenSeconds(narration) + 2 * BREATH_SECONDS)) / 2 : 0.5;

/** Gives every shot time for its narration and, if a total is given, scales the rest so that they add up to it. */
export function fitDurations(shots: Shot[], totalSeconds?: number): Shot[] {
  const wanted = shots.map((each) => Math.round(each.seconds * 2));
  const minimums = shots.map((each) => secondsToSay(each.narration) * 2);
  const halves = totalSeconds ? distribute(Math.round(totalSeconds * 2), wanted, minimums) : wanted;
  return shots.map((each, index) => ({ ...each, seconds: Math.max(halves[index] ?? 0, minimums[index] ?? 0) / 2 }));
}

export const secondsOf = (shots: readonly Shot[]): number => sum(shots, (each) => each.seconds);

export function describeShot({ seconds, prompt, title, narration }: Shot, number: number): string {
  const parts = [quoted(prompt, 100), title && `title ${quoted(title)}`, narration && `says ${quoted(narration, 100)}`];
  return `${number}. ${seconds} s, ${parts.filter(Boolean).join(', ')}`;
}
