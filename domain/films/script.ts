import { sum } from 'd3-array';
import { refuse } from '../errors.ts';
import { withoutUndefined } from '../lists.ts';
import { capitalised, count, listed, quoted, truncated } from '../words.ts';
import { type Board, type Character, fitDurations, isNarrator, type Scene, type Shot } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { breakDown, type OpenShot } from './screenplay/breakdown.ts';
import { nameKey } from './screenplay/cues.ts';
import { ANNOUNCER } from './screenplay/elements.ts';
import { placeOwnFiles, stemOf } from './screenplay/own-files.ts';
import { readScreenplay } from './screenplay/read.ts';
import { rolesIn } from './screenplay/roles.ts';
import { withShotCount } from './screenplay/shot-count.ts';
import { isStoryboard, readStoryboard } from './storyboard.ts';

export interface ScriptedBoard {
  /** Its title, style and music are empty where the script gives none. */
  board: Board;
  /** What whoever approves the film should know of how the script was read. */
  flags: string[];
  notes: string[];
}

/** With no video model, a shot is held to what the usual ones make, so that the film can move up a tier. */
const USUAL_CLIP_SECONDS = 15;

export const longestShotSeconds = ({ models }: FilmBrief): number =>
  Math.max(4, Math.min(models.video?.seconds?.max ?? USUAL_CLIP_SECONDS, 60));

export const MOVES: Shot['camera'][] = ['push', 'right', 'pull', 'left'];

/** A photo that is named for a character or a place, such as maya.jpg, is their reference. Gives the files that are left. */
function takeReferences(files: FilmBrief['own'], characters: Character[], scenes: Scene[]): FilmBrief['own'] {
  return files.filter(({ id, kind, name }) => {
    const isFor = (owner = '') => kind === 'image' && stemOf(name) === stemOf(`${nameKey(owner)}.jpg`);
    const character = characters.find((each) => isFor(each.name));
    const places = character ? [] : scenes.filter(({ place }) => isFor(place));
    if (character) character.photo = id;
    for (const scene of places) scene.references = [id];
    return !character && places.length === 0;
  });
}

/** Files that the script never asks for go under words that have no picture, and any others close the film. */
function withOtherFiles(shots: OpenShot[], files: FilmBrief['own'], isList: boolean) {
  const free = shots.filter((shot) => !shot.asset && (isList || !shot.described) && shot.characters.length === 0);
  const under = files.slice(0, free.length);
  for (const [index, { id }] of under.entries())
    Object.assign(free[Math.floor((index * free.length) / under.length)] ?? {}, { asset: id });
  const rest = files.slice(under.length);
  const closing = rest.map(
    ({ id, name }): OpenShot => ({
      scene: '',
      prompt: `The subject of ${name}`,
      asset: id,
      seconds: 3,
      camera: 'push',
      transition: 'cut',
      lines: [],
      title: '',
      characters: [],
    }),
  );
  const names = listed(rest.map(({ name }) => quoted(name)));
  const notes = rest.length
    ? [`The script never asks for ${names}, which will close the film. To place a file, name it in the action.`]
    : [];
  return { shots: [...shots, ...closing], notes };
}

function fromScreenplay(script: string, brief: FilmBrief): ScriptedBoard {
  const screenplay = readScreenplay(script);
  const { elements, skipped } = screenplay;
  const roles = rolesIn(screenplay, brief.cast ?? []);
  const { characters } = roles;
  const unclaimed = takeReferences(brief.own, characters, []);
  const { shown, unmet } = placeOwnFiles(elements, unclaimed);
  const longestSeconds = longestShotSeconds(brief);
  const broken = breakDown(elements, { roles, shown, places: brief.places ?? [], longestSeconds });
  const { scenes } = broken;
  if (broken.shots.length === 0) refuse('The script has no words in it.');

  const placed = new Set(shown.values());
  const others = takeReferences(
    unclaimed.filter(({ id }) => !placed.has(id)),
    [],
    scenes,
  );
  const filled = withOtherFiles(broken.shots, others, scenes.length + characters.length === 0);
  const moved = filled.shots.map(({ described, fixed, moves, ...shot }, index): Shot => {
    const dissolves = index > 0 && brief.tier !== 'video' && scenes.length + characters.length === 0;
    const camera = moves ? shot.camera : (MOVES[index % MOVES.length] ?? 'push');
    return { ...shot, camera, ...(dissolves && { transition: 'dissolve' }) };
  });
  const shots = withShotCount(moved, brief.shots).map(withoutUndefined);
  if (brief.title && shots[0]) shots[0].title ||= brief.title;

  const speakers = listed(
    characters.map(({ name }) => name).filter((name) => !isNarrator(name)),
    3,
  );
  const opening =
    scenes.find(({ setting }) => setting)?.place ?? (speakers || (shots[0]?.prompt.replace(/\.$/, '') ?? ''));
  const title = screenplay.title ?? (brief.about ? '' : truncated(capitalised(opening), 70));
  const board = {
    title: truncated(title, 200),
    style: screenplay.style ?? '',
    music: truncated(screenplay.music ?? '', 1000),
    characters,
    scenes,
    shots,
  };
  const missing = unmet
    ? [
        `The script asks for a file of yours at ${quoted(unmet)}, and none fits, so that picture is generated. Attach one (--ref).`,
      ]
    : [];
  const leftOut = skipped.length
    ? [
        `Left out, as no part of the film: ${listed(
          skipped.map((text) => quoted(text, 40)),
          3,
        )}.`,
      ]
    : [];
  return {
    board,
    flags: [...roles.flags, ...(brief.narration ? broken.flags : []), ...missing],
    notes: [...filled.notes, ...leftOut],
  };
}

/** What was read, so that a misreading shows before anything is bought. */
function summaryOf({ scenes, shots }: Board): string {
  const lines = shots.flatMap((shot) => shot.lines);
  const speakers = [...new Set(lines.map(({ speaker }) => (isNarrator(speaker) ? 'the narrator' : speaker)))];
  const texts = sum(shots, ({ onScreenText, title }) => Number(Boolean(onScreenText || title)));
  const files = shots.flatMap(({ asset }, index) => (asset ? `${index + 1}` : []));
  const parts = [
    scenes.length > 0 && count(scenes.length, 'scene'),
    lines.length ? `${count(lines.length, 'line')} for ${listed(speakers)}` : 'no speech',
    texts > 0 && `on-screen text in ${count(texts, 'shot')}`,
    files.length > 0 && `your own picture in ${files.length > 1 ? 'shots' : 'shot'} ${listed(files)}`,
  ];
  return `Read from the script: ${parts.filter(Boolean).join('; ')}.`;
}

/** The board that a screenplay or a storyboard gives. Code alone reads it, so each line is kept word for word. */
export function readScript(script: string, brief: FilmBrief): ScriptedBoard {
  const read = isStoryboard(script)
    ? { board: readStoryboard(script, brief), flags: [], notes: [] }
    : fromScreenplay(script, brief);
  const { characters, shots } = read.board;
  const voiced = brief.narration ? shots : shots.map((shot) => ({ ...shot, lines: [] }));
  const narrates = voiced.some(({ lines }) => lines.some(({ speaker }) => isNarrator(speaker)));
  const cast = characters.map((each) => {
    // The request's own wish for the narrator comes before the script's, and that before the brand's.
    const isVoiceOfFilm = isNarrator(each.name) || (!narrates && each.name === ANNOUNCER);
    return withoutUndefined(
      isVoiceOfFilm ? { ...each, voice: brief.voice ?? each.voice ?? brief.brand.narrator } : each,
    );
  });
  const board = { ...read.board, characters: cast, shots: fitDurations(voiced, brief.seconds) };
  return { board, flags: read.flags, notes: [summaryOf(board), ...read.notes] };
}
