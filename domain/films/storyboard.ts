import { z } from 'zod';
import { refuse } from '../errors.ts';
import { oneLine } from '../input.ts';
import { withoutUndefined } from '../lists.ts';
import { count, listed, quoted } from '../words.ts';
import {
  type Board,
  board,
  type Character,
  character,
  isNarrator,
  isOnScreen,
  line,
  MAX_CAST,
  MAX_SHOTS,
  NARRATOR,
  narrated,
  type Scene,
  type Shot,
  scene,
  secondsToSay,
  shot,
} from './board.ts';
import type { FilmBrief } from './brief.ts';
import { nameKey } from './screenplay/cues.ts';
import { mentionFinder } from './screenplay/mentions.ts';

const file = z.string().min(1).max(200).describe('The name or asset id of a file that is sent with the request');
const voice = z.string().trim().min(1).max(200).describe('A name, a description such as "female, British", or both');
const pictures = z.array(file).max(4).optional().describe('Reference pictures');
const { prompt, motion, seconds, camera, transition, title, onScreenText, sounds, continues, characters } = shot.shape;

const storyboardShot = z.strictObject({
  firstFrame: prompt.optional().describe('The prompt for its first frame. Required, unless it has a `file`'),
  motion,
  lastFrame: prompt.optional().describe('The prompt for a frame that it must end on'),
  file: file.optional().describe('Your own photo or clip, as its picture'),
  seconds: seconds.optional().describe('Default: as long as its lines need, or 5 with none'),
  characters: characters
    .unwrap()
    .optional()
    .describe('Who is in view. Default: those whom its prompts name, and its speakers'),
  narration: line.shape.text.optional().describe("The narrator's words, said before any `lines`"),
  lines: z.array(z.strictObject(line.shape)).max(11).default([]),
  ...{ camera, transition, continues, title, onScreenText, sounds },
});

/** A team's own plan for a film. It is shot as written: no director changes it. */
export const storyboard = z
  .strictObject({
    $schema: z.string().optional(),
    title: board.shape.title,
    style: board.shape.style,
    music: board.shape.music,
    narrator: voice.optional(),
    characters: z
      .array(
        z.strictObject({
          name: character.shape.name,
          look: character.shape.look.default(''),
          voice: voice.optional(),
          pictures,
        }),
      )
      .max(MAX_CAST - 1)
      .default([])
      .describe("Those of the workspace's cast need not be listed"),
    scenes: z
      .array(
        z.strictObject({
          ...scene.omit({ references: true }).shape,
          setting: scene.shape.setting.default(''),
          pictures,
          shots: z.array(storyboardShot).min(1).max(MAX_SHOTS),
        }),
      )
      .min(1)
      .max(500),
  })
  .meta({ title: 'Greenlight storyboard' });

export const isStoryboard = (script: string): boolean => /^\s*\{\s*["}]/.test(script);

function parsed<Shape extends z.ZodType>(shape: Shape, value: unknown): z.output<Shape> {
  const result = shape.safeParse(value);
  return result.success ? result.data : refuse(`The storyboard is not valid at ${oneLine(result.error)}.`);
}

function jsonIn(script: string): object {
  try {
    return JSON.parse(script);
  } catch (error) {
    refuse(`The storyboard is not valid JSON: ${(error as Error).message}.`);
  }
}

const SILENT_SHOT_SECONDS = 5;

function boardOf(given: z.output<typeof storyboard>, { own, cast = [], places = [] }: FilmBrief): Board {
  const idOf = (wanted: string) =>
    own.find(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase().replace(/^.*[/\\]/, ''))
      ?.id ?? refuse(`The storyboard uses ${quoted(wanted)}, which was not sent with it. Attach it (--ref).`);

  const roles = new Map(cast.map((each) => [nameKey(each.name), each]));
  for (const { pictures: files, ...each } of given.characters) {
    const [photo, ...references] = files?.map(idOf) ?? [];
    const kept = roles.get(nameKey(each.name));
    roles.set(nameKey(each.name), {
      ...kept,
      ...each,
      look: each.look || kept?.look || '',
      ...(photo && { photo, references }),
    });
  }
  if (given.narrator) roles.set(nameKey(NARRATOR), { name: NARRATOR, look: '', voice: given.narrator });
  const names = [...roles.values()].map(({ name }) => name).filter((name) => !isNarrator(name));
  const mentionsIn = mentionFinder(names);

  const scenes = new Map<string, Scene>();
  const shots = given.scenes.flatMap(({ shots: ownShots, pictures: files, ...fields }) => {
    const kept = places.find(({ name }) => nameKey(name) === nameKey(fields.place ?? fields.name));
    const setting = fields.setting || kept?.setting || '';
    if (setting && (scenes.get(fields.name)?.setting ?? setting) !== setting)
      refuse(
        `Two scenes are called ${quoted(fields.name)}, with different settings. Rename one, and give both the same "place".`,
      );
    if (!scenes.has(fields.name))
      scenes.set(fields.name, { ...kept, ...fields, setting, ...(files && { references: files.map(idOf) }) });
    return ownShots.map(({ firstFrame, lastFrame, file: picture, narration = '', ...rest }, index): Shot => {
      const where = `shot ${index + 1} of ${quoted(fields.name)}`;
      const nameOf = (what: string) => (name: string) =>
        (isNarrator(name) ? NARRATOR : roles.get(nameKey(name))?.name) ??
        refuse(
          `Unknown ${what}: ${quoted(name)}, in ${where}, is not among the characters${names.length ? `, who are ${listed(names)}` : ''}. Add them to the storyboard or to the workspace's cast.`,
        );
      const lines = [
        ...narrated(narration),
        ...rest.lines.map((each) => ({ ...each, speaker: nameOf('speaker')(each.speaker) })),
      ];
      const seen = lines.flatMap(({ speaker, voiceOver }) => (voiceOver || isNarrator(speaker) ? [] : speaker));
      const named = mentionsIn(`${firstFrame ?? ''} ${rest.motion ?? ''}`).map(({ name }) => name);
      return withoutUndefined({
        ...rest,
        scene: fields.name,
        prompt: firstFrame ?? picture ?? refuse(`The storyboard gives ${where} neither a "firstFrame" nor a "file".`),
        seconds: rest.seconds ?? (lines.length ? Math.min(150, secondsToSay(lines) + 0.5) : SILENT_SHOT_SECONDS),
        characters: rest.characters?.map(nameOf('character')) ?? [...new Set([...named, ...seen])],
        asset: picture && idOf(picture),
        endFrame: lastFrame ? { prompt: lastFrame } : undefined,
        lines,
      });
    });
  });
  const everyone: Character[] = [...roles.values()];
  return {
    title: given.title,
    style: given.style,
    music: given.music,
    characters: everyone,
    scenes: [...scenes.values()],
    shots,
  };
}

/** The board that a storyboard describes. A board as `film board` prints it is taken too. */
export function readStoryboard(script: string, brief: FilmBrief): Board {
  const json = jsonIn(script);
  const read = 'shots' in json ? parsed(board, json) : boardOf(parsed(storyboard, json), brief);
  const longest = brief.models.video?.seconds?.max ?? Infinity;
  for (const [index, each] of read.shots.entries()) {
    const seconds = secondsToSay(each.lines);
    if (seconds > longest && each.lines.some((said) => isOnScreen(each, said)))
      refuse(
        `Shot ${index + 1} has ${count(each.lines.length, 'line')} too long for any clip: about ${seconds} s of speech, and ${brief.models.video?.id} makes at most ${longest} s. Split the shot.`,
      );
  }
  return read;
}
