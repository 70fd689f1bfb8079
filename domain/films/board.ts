import { sum } from 'd3-array';
import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { spokenSeconds } from '../purchases/order.ts';
import { id } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import { distribute } from './timing.ts';

export const MAX_SHOTS = 2000;
export const MAX_SHOT_SECONDS = 60;
/** The characters that a card allows for when a director is to invent them. */
export const MAX_CHARACTERS = 3;
export const MAX_CAST = 100;
export const MAX_IN_VIEW = 8;
export const MAX_LINES_IN_SHOT = 12;

/** The one speaker who need not be among the characters. Listed there, with no look, the narrator can have a voice. */
export const NARRATOR = 'Narrator';

const name = z.string().trim().max(LIMITS.nameCharacters);
const prose = z.string().trim().max(1000);
const references = z.array(id).max(4).optional();

export const line = z.object({
  speaker: name.min(1).default(NARRATOR).describe(`A character's name, or "${NARRATOR}"`),
  text: prose.min(1).describe('The words, exactly as they are said'),
  delivery: name.optional().describe('How it is said, such as "shouting". It is never read aloud'),
  voiceOver: z.boolean().optional().describe('True if the speaker is in view but is not seen to say it'),
});
export type Line = z.infer<typeof line>;

const soundEffect = z.object({
  prompt: name.min(1).describe('What is heard, such as "glass crunching under a tyre"'),
  at: z.number().min(0).max(150).optional().describe('Seconds into the shot. Default: its start'),
});

const endFrame = z.object({
  prompt: prose.min(1).optional().describe('What the last frame shows'),
  asset: id.optional().describe("Or the id of the person's own photo to end on"),
});

export const shot = z.object({
  scene: name.default('').describe('The name of its scene, or empty'),
  prompt: prose.min(1).describe('What its first frame shows, in one or two sentences. Never ask for text or logos'),
  motion: prose.optional().describe('What happens from that frame on, for a video model. Default: the prompt'),
  style: prose.optional().describe("Only if it departs from the film's: its own medium, light and colour"),
  setting: prose.optional().describe("Only if it departs from its scene's: its own time of day and light"),
  seconds: z.number().min(0.5).max(150),
  camera: z.enum(['push', 'pull', 'left', 'right', 'hold']).default('push'),
  transition: z.enum(['cut', 'dissolve']).default('cut').describe('How it follows the shot before'),
  lines: z.array(line).max(MAX_LINES_IN_SHOT).default([]).describe('What is said during it, in order'),
  title: name.default('').describe('Large words in the middle of the picture, or empty'),
  onScreenText: name.optional().describe("Smaller words laid over the picture, such as a script's SUPER"),
  sounds: z.array(soundEffect).max(4).optional().describe('Sound effects'),
  characters: z.array(name).max(MAX_IN_VIEW).default([]).describe('The names of those in view'),
  asset: id.optional().describe("The id of the person's own photo or clip, if that is this shot's picture"),
  continues: z.boolean().optional().describe('True if it starts on the last frame of the shot before'),
  endFrame: endFrame.optional().describe('Only if it must end on a given frame'),
});
export type Shot = z.infer<typeof shot> & {
  /** Set by a remake: its picture is drawn from its photo, and shown in place of it. */
  redrawn?: boolean;
  /** By language code, and then by the text that is translated. */
  translations?: Record<string, Record<string, string>>;
};

/** The id of the person's own photo or clip, if the shot shows it as it is. */
export const ownPictureOf = ({ asset, redrawn }: Shot): string | undefined => (redrawn ? undefined : asset);

export const character = z.object({
  name: name.min(1),
  look: prose.describe('Enough to draw them the same way every time. Empty for one who is only heard'),
  photo: id.optional().describe("The id of the person's own photo of them"),
  references: references.describe('The ids of more pictures of them'),
  voice: name.min(1).optional().describe("One of the voice model's voices"),
});
export type Character = z.infer<typeof character>;

export const scene = z.object({
  name: name.min(1),
  place: name.min(1).optional().describe('Scenes in the same place share its reference. Default: the name'),
  setting: prose.describe('The place, the time of day and the light'),
  references: references.describe("The ids of the person's own pictures of the place"),
  ambience: name.optional().describe('The sound of the place, heard throughout, such as "distant traffic, birds"'),
});
export type Scene = z.infer<typeof scene>;

/** The plan of a film: data that a person can read, edit and approve. Shots count from 1. */
export const board = z.object({
  title: name.min(1),
  style: prose.default('').describe('The look that every shot shares: medium, light, colour'),
  music: prose.default('').describe('The music, for a composer'),
  characters: z.array(character).max(MAX_CAST).default([]).describe('Whoever speaks, and whatever recurs'),
  scenes: z.array(scene).max(500).default([]),
  shots: z.array(shot).min(1).max(MAX_SHOTS),
});
export type BoardHead = Omit<z.infer<typeof board>, 'shots'>;
export type Board = BoardHead & { shots: Shot[] };

export const isNarrator = (speaker: string): boolean => speaker.toLowerCase() === NARRATOR.toLowerCase();

/** The lines of a shot in which only the narrator speaks. Empty words give none. */
export const narrated = (text: string): Line[] => (text ? [{ speaker: NARRATOR, text }] : []);

/** Everything that is said in a shot, whoever says it. */
export const wordsOf = ({ lines }: Pick<Shot, 'lines'>): string => lines.map(({ text }) => text).join(' ');

/** Whether the speaker is seen to say it. Nobody in a person's own photo or clip is made to speak. */
export const isOnScreen = ({ characters, asset }: Shot, { speaker, voiceOver }: Line): boolean =>
  !voiceOver && !asset && characters.includes(speaker);

export const picturesOf = ({ photo, references = [] }: Character): string[] =>
  photo ? [photo, ...references] : references;

/** Quiet before a shot's first line, between its lines, and after the last. */
const BREATH_SECONDS = 0.3;

/** The shortest shot that fits a line, or several in turn, rounded up to a half-second as all lengths on a board are. */
export function secondsToSay(speech: string | readonly Line[]): number {
  const lines = typeof speech === 'string' ? narrated(speech) : speech;
  return Math.ceil(2 * (BREATH_SECONDS + sum(lines, ({ text }) => spokenSeconds(text) + BREATH_SECONDS))) / 2;
}

/** Gives every shot time for its lines and, if a total is given, scales the rest so that they add up to it. */
export function fitDurations(shots: Shot[], totalSeconds?: number): Shot[] {
  const wanted = shots.map((each) => Math.round(each.seconds * 2));
  const minimums = shots.map((each) => secondsToSay(each.lines) * 2);
  const halves = totalSeconds ? distribute(Math.round(totalSeconds * 2), wanted, minimums) : wanted;
  return shots.map((each, index) => ({ ...each, seconds: Math.max(halves[index] ?? 0, minimums[index] ?? 0) / 2 }));
}

export const secondsOf = (shots: readonly Shot[]): number => sum(shots, (each) => each.seconds);

export function describeShot({ seconds, prompt, title, onScreenText, lines }: Shot, number: number): string {
  const parts = [
    quoted(prompt, 100),
    title && `title ${quoted(title)}`,
    onScreenText && `on screen ${quoted(onScreenText)}`,
    ...lines.map(({ speaker, text }) => `${isNarrator(speaker) ? '' : `${speaker} `}says ${quoted(text, 100)}`),
  ];
  return `${number}. ${seconds} s, ${parts.filter(Boolean).join(', ')}`;
}

/** On-screen text keeps clear of a shot's captions, which are at the bottom. */
export const hasTextOnTop = ({ onScreenText, lines }: Shot): boolean => Boolean(onScreenText) && lines.length > 0;
