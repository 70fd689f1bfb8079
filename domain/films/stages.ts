import { refuse } from '../errors.ts';
import { cleanText } from '../runs/signals.ts';
import { count, listed, quoted } from '../words.ts';
import type { Board, BoardHead, Shot } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { isReference } from './pieces.ts';
import { indexOfPart, kindOfPart, type Piece, STAGES, type Stage, WHOLE_FILM } from './progress.ts';
import { ambienceOf } from './sound-pieces.ts';

/** The stop that a film is working towards, or waiting at. None once it has passed them all. */
export const stageOf = ({ stops = [] }: FilmBrief, passed: Stage[]): Stage | undefined =>
  STAGES.find((stage) => stops.includes(stage) && !passed.includes(stage));

const SHOTS_WITHOUT_SCENES = 3;

/** How many shots the first scene has. A film that is all one scene shows its opening. */
export function firstSceneLength(shots: Pick<Shot, 'scene'>[]): number {
  const first = shots.findIndex(({ scene }) => scene);
  const next = shots.findIndex(({ scene }, index) => index > first && scene && scene !== shots[first]?.scene);
  return next > 0 ? next : Math.min(SHOTS_WITHOUT_SCENES, Math.ceil(shots.length / 3));
}

/** What may be bought before a stop: the shots up to `lastShot`, and of those perhaps only the frames. */
export interface Scope {
  lastShot?: number;
  framesOnly?: boolean;
}

export const scopeOf = (stage: Stage, shots: Pick<Shot, 'scene'>[]): Scope =>
  ({ cast: { lastShot: 0 }, keyframes: { framesOnly: true }, scene: { lastShot: firstSceneLength(shots) } })[stage];

/** Whether a piece of the whole film is bought before a stop. A first scene is heard with its music and ambience. */
export function isBoughtBefore(stage: Stage | undefined, board: Board, part: Piece['part']): boolean {
  if (!stage || isReference({ shot: WHOLE_FILM, part })) return true;
  const opening = board.shots.slice(0, firstSceneLength(board.shots));
  return stage === 'scene' && (part === 'music' || opening.some((shot) => ambienceOf(board, shot)?.part === part));
}

const STAGE_NAMES: Record<Stage, string> = { cast: 'the cast', keyframes: 'the keyframes', scene: 'the first scene' };

/** A draft has no reference stills, so it has no cast to stop at. */
export function describeStops({ review, stops = [], tier }: FilmBrief): string | false {
  const stages = STAGES.filter((stage) => stops.includes(stage) && (stage !== 'cast' || tier !== 'draft'));
  const all = [...(review ? ['the board'] : []), ...stages.map((stage) => STAGE_NAMES[stage])];
  return all.length > 0 && `${all.length > 1 ? 'stops' : 'a stop'} to review ${listed(all)}`;
}

/** What a person calls a reference still. */
export function nameOfReference({ characters, scenes }: BoardHead, part: Piece['part']): string {
  const [index, kind] = [indexOfPart(part), kindOfPart(part)];
  if (kind === 'character') return characters[index]?.name ?? part;
  return kind === 'place' ? (scenes[index]?.place ?? scenes[index]?.name ?? part) : 'the style';
}

interface StopFacts {
  run: string;
  /** The credits that the rest of the film is expected to take, and those that are free for retakes. */
  rest: number;
  spare: number;
  remark: string | null;
}

export function stageText(stage: Stage, { title }: BoardHead, { run, rest, spare, remark }: StopFacts): string {
  const [command, example] = {
    cast: [`sheet ${run} --cast --out cast.png`, 'NAME'],
    keyframes: [`sheet ${run} --out keyframes.png`, 'shot 2'],
    scene: [`preview ${run} --out scene.mp4`, 'shot 1'],
  }[stage];
  return [
    ...(remark ? [remark] : []),
    `${quoted(title)} has stopped for you to review ${STAGE_NAMES[stage]}: greenlight film ${command}`,
    `The rest of the film costs up to ${count(rest, 'credit')}, and ${spare} more were approved for retakes.`,
    `To change something, say "redo ${example} with ..." or "use take 1 of ${example}".`,
  ].join('\n');
}

/** A change that a person asks for at a stop. With no `part`, it is about the shot's picture. */
export type Change = { shot: number; part?: Piece['part'] } & ({ take: number } | { notes?: string });

const NEXT_CHANGE = /\s*[;\n]\s*(?=(?:redo|remake|retake|use|choose) )/i;
const REDO = /^(?:redo|remake|retake) (.+?)(?:(?::|,? (with)|,? but) (.+?))?\.?$/is;
/** A whole answer whose notes are a JSON string, so that nothing in them is read as syntax. */
const EXACT_REDO = /^redo ([\w -]+), notes ("(?:[^"\\\p{Cc}]|[\x7f-\x9f]|\\["\\bfnrt]|\\u[\da-f]{4})*")$/u;
const USE = /^(?:use|choose) take (\d{1,4}) (?:of|for) (.+?)\.?$/is;
const SHOT = /^shot[ -](\d{1,4})(?: (still|end|clip|lipsync))?$/i;
const MOST_CHARACTERS = 5000;

function targetOf(head: BoardHead, words: string): Pick<Change, 'shot' | 'part'> {
  const [, shot, part] = SHOT.exec(words) ?? [];
  if (shot) return { shot: Number(shot), part: part?.toLowerCase() as Change['part'] };
  const parts: Piece['part'][] = [
    'style',
    ...head.characters.map((_, index) => `character-${index + 1}` as const),
    ...head.scenes.map((_, index) => `place-${index + 1}` as const),
  ];
  const plain = (name: string) => name.toLowerCase().replace(/^the /, '');
  const found = parts.find((each) => each === words || plain(nameOfReference(head, each)) === plain(words));
  if (!found) refuse(`The film has no shot, character or place called ${quoted(words)}.`);
  return { shot: WHOLE_FILM, part: found };
}

/** Reads an answer at a stop. Several changes are set apart by semicolons. */
export function parseChanges(head: BoardHead, answer: string): Change[] {
  if (answer.length > MOST_CHARACTERS) refuse(`An answer here has at most ${MOST_CHARACTERS} characters.`);
  const [, piece, exact] = EXACT_REDO.exec(answer) ?? [];
  if (piece && exact) return [{ ...targetOf(head, piece), notes: cleanText(JSON.parse(exact)) }];
  return answer
    .trim()
    .split(NEXT_CHANGE)
    .map((words) => {
      const [, take, chosen] = USE.exec(words) ?? [];
      if (chosen) return { ...targetOf(head, chosen), take: Number(take) };
      const [, target, joint, notes] = REDO.exec(words) ?? [];
      if (!target) refuse(`${quoted(words)} was not understood.`);
      return { ...targetOf(head, target), notes: notes && joint ? `with ${notes}` : notes };
    });
}

/** The answer that asks for a change. */
export function wordsFor({ shot, part, ...change }: Change): string {
  const target = shot === WHOLE_FILM ? part : [`shot ${shot}`, part].filter(Boolean).join(' ');
  if ('take' in change) return `use take ${change.take} of ${target}`;
  return `redo ${target}${change.notes ? `, notes ${JSON.stringify(change.notes)}` : ''}`;
}
