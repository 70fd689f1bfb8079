import { toSeconds } from '../time.ts';
import { truncated } from '../words.ts';
import {
  type Board,
  type BoardHead,
  hasTextOnTop,
  isOnScreen,
  ownPictureOf,
  picturesOf,
  type Scene,
  type Shot,
} from './board.ts';
import type { FilmBrief } from './brief.ts';
import { cueLines } from './layout.ts';
import { isOwnClip, keyframeSize, type PlannedPiece, type Production, planPiece, secondsFor } from './pieces.ts';
import { type Piece, WHOLE_FILM } from './progress.ts';
import { isSaidInClip, sceneOf, soundsOf, speaksInClip, wantsClipSound } from './speech.ts';

/** A picture to draw on: the id of the person's own, or a piece of the film. */
type Source = string | Piece;

const CAMERA: Record<Shot['camera'], string> = {
  push: 'slow push in',
  pull: 'slow pull back',
  left: 'pan left',
  right: 'pan right',
  hold: 'locked off',
};

const sentences = (...parts: (string | undefined | false)[]): string =>
  parts.flatMap((part) => (part ? part.replace(/[.\s]*$/, '.') : [])).join(' ');

const ownPhotos = ({ own }: FilmBrief): string[] => own.filter(({ kind }) => kind === 'image').map(({ id }) => id);

const placeOf = ({ place, name }: Scene): string => (place ?? name).toLowerCase();

/** The person's own pictures of a scene's place, or else the reference that the first scene there gets. */
function placeSources({ scenes }: BoardHead, scene: Scene): Source[] {
  const isThere = (other: Scene) => placeOf(other) === placeOf(scene);
  const own = [scene, ...scenes.filter(isThere)].find(({ references }) => references?.length)?.references;
  return own ?? [{ shot: WHOLE_FILM, part: `place-${scenes.findIndex(isThere) + 1}` }];
}

/** Who and where a shot is of, in words and in pictures. */
function subjectsOf(head: BoardHead, shot: Shot): { words: string; sources: Source[] } {
  const cast = head.characters
    .map((each, index) => ({ ...each, own: picturesOf(each), part: `character-${index + 1}` as const }))
    .filter(({ name }) => shot.characters.includes(name));
  const scene = sceneOf(head, shot);
  // One picture of each comes first, since a model may take only so many.
  const sets = [
    ...cast.map(({ own, part }): Source[] => (own.length ? own : [{ shot: WHOLE_FILM, part }])),
    ...(scene ? [placeSources(head, scene)] : []),
  ];
  return {
    words: sentences(
      shot.setting ?? scene?.setting,
      ...cast.map(({ name, look }) => (look ? `${name}: ${look}` : name)),
    ),
    sources: [...sets.flatMap((set) => set.slice(0, 1)), ...sets.flatMap((set) => set.slice(1))],
  };
}

/** A paid picture. It draws on as many of the photos and reference stills as its model takes. */
function paidPicture(
  { brief, head, references }: Production,
  piece: Piece,
  name: string,
  text: string,
  from: Source[],
  ownStyle?: string,
): PlannedPiece {
  const { image, edit } = brief.models;
  const exists = (each: Source) =>
    typeof each === 'string' || each.shot !== WHOLE_FILM || references.includes(each.part);
  const given = [...new Set(from.filter(exists))].slice(0, edit.more ?? edit.takes.length);
  const match = given.length > 0 && `Keep the subjects${ownStyle ? '' : ' and the look'} of the reference pictures`;
  const prompt = sentences(text, ownStyle || head.style, match, 'No text, captions or logos');
  const files = given.filter((each) => typeof each === 'string');
  const uses = given.filter((each) => typeof each !== 'string');
  return planPiece(brief, piece, given.length ? edit : image, { prompt, name, files, ...keyframeSize(brief) }, uses);
}

function draftCard({ brief, head }: Production, shot: Shot, number: number): PlannedPiece {
  const [piece, name] = [{ shot: number, part: 'still' } as const, `Shot ${number}`];
  const hints = {
    label: `Shot ${number} · ${truncated(shot.scene, 40) || CAMERA[shot.camera]}`,
    theme: (brief.about || brief.script || head.title).slice(0, 300).toWellFormed(),
    colours: (brief.brand.colours ?? []).join(','),
    layout: shot.title ? 'backdrop' : hasTextOnTop(shot) ? 'lowered' : 'card',
    // A remade card is laid out afresh, or it would come out the same.
    variant: number + (brief.from?.remake ? 1 + 2 * Number.parseInt(brief.from.film.slice(-2), 16) : 0),
  };
  const { width, height } = brief;
  const [model, files] = shot.asset ? [brief.models.edit, [shot.asset]] : [brief.models.image, []];
  return planPiece(brief, piece, model, { prompt: shot.prompt, name, files, width, height, hints });
}

function firstFrame(film: Production, shot: Shot, number: number): PlannedPiece {
  const { brief, head } = film;
  if (brief.tier === 'draft') return draftCard(film, shot, number);
  const { words, sources } = subjectsOf(head, shot);
  const photos = head.characters.some((each) => each.photo) ? [] : ownPhotos(brief).slice(0, 3);
  const from: Source[] = shot.asset ? [shot.asset] : [...sources, { shot: WHOLE_FILM, part: 'style' }, ...photos];
  const text = sentences(shot.prompt, words);
  const still = paidPicture(film, { shot: number, part: 'still' }, `Shot ${number}`, text, from, shot.style);
  return shot.continues && number > 1 && brief.models.video ? { ...still, continues: true } : still;
}

function endFrame(film: Production, shot: Shot, number: number, prompt: string): PlannedPiece {
  const { words, sources } = subjectsOf(film.head, shot);
  const text = sentences(prompt, 'The same shot, moments later', words);
  const from: Source[] = [{ shot: number, part: 'still' }, ...sources];
  return paidPicture(film, { shot: number, part: 'end' }, `End of shot ${number}`, text, from, shot.style);
}

function videoModelFor(brief: FilmBrief, head: BoardHead, shot: Shot) {
  const { video, videoWithSound = video } = brief.models;
  if (isOwnClip(brief, shot)) return undefined;
  return wantsClipSound(brief, head, shot) ? videoWithSound : video;
}

/** Whether a shot has an end frame, and a video model that takes one. */
export const endsOnFrame = (brief: FilmBrief, head: BoardHead, shot: Shot): boolean =>
  Boolean((shot.endFrame?.asset || shot.endFrame?.prompt) && videoModelFor(brief, head, shot)?.endFrame);

/** Who is seen to speak and how, with the words and their time if the video model is to say them. */
function performanceOf(brief: FilmBrief, shot: Shot): string[] {
  const seen = cueLines({ shot }).filter(({ line }) => isOnScreen(shot, line));
  const directions = seen.map(({ line, start }) => {
    const manner = line.delivery ? ` (${line.delivery})` : '';
    if (!isSaidInClip(brief, shot, line)) return `${line.speaker} is talking${manner}.`;
    return `At ${toSeconds(start).toFixed(1)} s, ${line.speaker}${manner} says: "${line.text}"`;
  });
  return [...new Set(directions)];
}

function clipPrompt({ brief, head }: Production, shot: Shot, room: number, hasSound: boolean): string {
  const sounds = brief.models.sfx ? [] : soundsOf(head, shot);
  const heard = sentences(
    sounds.length > 0 && `Sound: ${sounds.join('; ')}`,
    speaksInClip(brief, shot) ? 'No other speech, and no music' : 'No speech or music',
  );
  const performance = [...performanceOf(brief, shot), ...(hasSound ? [heard] : [])].join(' ');
  const camera = `Camera: ${CAMERA[shot.camera]}`;
  const picture = sentences(shot.motion || shot.prompt, camera, subjectsOf(head, shot).words, shot.style || head.style);
  // The description gives way, so that no line is cut short.
  return `${picture.slice(0, Math.max(0, room - performance.length - 1))} ${performance}`.trim();
}

/** A person's own photo serves as a shot's first frame, and their own clip as the whole shot. */
export function planPictures(film: Production, shot: Shot, number: number): PlannedPiece[] {
  const { brief, head } = film;
  const pieces = ownPictureOf(shot) ? [] : [firstFrame(film, shot, number)];
  const model = videoModelFor(brief, head, shot);
  if (!model) return pieces;

  const frames: Piece[] = [{ shot: number, part: 'still' }];
  if (endsOnFrame(brief, head, shot)) {
    frames.push({ shot: number, part: 'end' });
    if (!shot.endFrame?.asset) pieces.push(endFrame(film, shot, number, shot.endFrame?.prompt ?? ''));
  }
  const mayHaveSound = [model, ...(brief.fallbacks?.[model.id] ?? [])].some(({ silent }) => !silent);
  const order = {
    prompt: clipPrompt(film, shot, model.promptCharacters ?? Infinity, mayHaveSound),
    name: `Shot ${number}`,
    seconds: secondsFor(model, shot.seconds),
    files: [],
    ...keyframeSize(brief),
  };
  return [...pieces, planPiece(brief, { shot: number, part: 'clip' }, model, order, frames)];
}

/** The frames that are the person's own photos. They are fitted to the canvas, and cost nothing. */
export const ownFrames = (brief: FilmBrief, board: Board): Piece[] =>
  board.shots.flatMap((shot, index) => {
    const parts = [
      ...(ownPictureOf(shot) && !isOwnClip(brief, shot) ? (['still'] as const) : []),
      ...(shot.endFrame?.asset && endsOnFrame(brief, board, shot) ? (['end'] as const) : []),
    ];
    return parts.map((part) => ({ shot: index + 1, part }));
  });

/** The stills that generated shots draw on: each character, each place and the style. None waits for another. */
export function planReferences(brief: FilmBrief, board: Board): PlannedPiece[] {
  const film = { brief, head: board, references: [] };
  const generated = brief.tier === 'draft' ? [] : board.shots.filter((each) => !each.asset);
  const sources = generated.flatMap((each) => subjectsOf(board, each).sources);
  const wanted = new Set(sources.flatMap((each) => (typeof each === 'string' ? [] : each.part)));
  const reference = (part: Piece['part'], text: string, from: string[] = []) =>
    paidPicture(film, { shot: WHOLE_FILM, part }, `Reference: ${part.replace('-', ' ')}`, text, from);
  const ifWanted = (part: Piece['part'], text: string) => (wanted.has(part) ? reference(part, text) : []);

  const style = `One frame that sets the look of a film about ${brief.about.slice(0, 500) || board.title}`;
  return [
    ...board.characters.flatMap(({ name, look }, index) =>
      ifWanted(`character-${index + 1}`, `A full-length reference picture of ${name} on a plain background. ${look}`),
    ),
    ...board.scenes.flatMap(({ name, place = name, setting }, index) =>
      ifWanted(`place-${index + 1}`, sentences(`A wide reference picture of ${place}, with nobody in it`, setting)),
    ),
    ...(generated.length > 1 ? [reference('style', style, ownPhotos(brief).slice(0, 3))] : []),
  ];
}
