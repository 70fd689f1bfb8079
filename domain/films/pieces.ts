import { requireWithin } from '../limits.ts';
import { even } from '../numbers.ts';
import { pendingAsset } from '../projects/asset.ts';
import { withFallbacks } from '../purchases/choice.ts';
import { whyUnspeakable } from '../purchases/draft-models.ts';
import { fitSeconds, isDraft, type Model } from '../purchases/models.ts';
import type { Order } from '../purchases/order.ts';
import { type Board, type BoardHead, type Shot, secondsOf, wordsOf } from './board.ts';
import type { FilmBrief } from './brief.ts';
import type { Piece } from './progress.ts';

export const pieceKey = ({ shot, part }: Piece): string => `${shot}/${part}`;
export const isReference = ({ shot, part }: Piece): boolean => shot === 0 && part !== 'music';
export const isPicturePiece = ({ part }: Piece): boolean => part === 'still' || part === 'clip';

/** A piece with the order that buys it. `uses` are the pieces whose results join the order's files. */
export interface PlannedPiece extends Piece {
  model: Model;
  /** The models that its order's `fallbacks` name. */
  fallbacks?: Model[];
  order: Order;
  uses: Piece[];
}

export interface Production {
  brief: FilmBrief;
  head: BoardHead;
  /** The reference stills that the film has, or will have. */
  references: Piece['part'][];
}

/** Longer films repeat their music. */
const MAX_MUSIC_SECONDS = 180;

const CAMERA: Record<Shot['camera'], string> = {
  push: 'slow push in',
  pull: 'slow pull back',
  left: 'pan left',
  right: 'pan right',
  hold: 'locked off',
};

const sentences = (...parts: (string | undefined | false)[]): string =>
  parts.flatMap((part) => (part ? part.replace(/[.\s]*$/, '.') : [])).join(' ');

/** Stands for a keyframe or a reference still that is not made yet. */
export const ANY_PICTURE = pendingAsset('keyframe', 'Keyframe', { kind: 'image', duration: 0 });

function planPiece(
  { fallbacks }: FilmBrief,
  piece: Piece,
  model: Model,
  asked: Omit<Order, 'skill' | 'model'>,
  uses: Piece[] = [],
): PlannedPiece {
  const prompt = model.skill === 'voice' ? asked.prompt : asked.prompt.slice(0, model.promptCharacters).toWellFormed();
  const { order, offers } = withFallbacks(
    [model, ...(fallbacks?.[model.id] ?? [])],
    { ...asked, prompt, skill: model.skill, model: model.id },
    [...uses, ...asked.files].map(() => ANY_PICTURE),
  );
  return { ...piece, model, uses, order, ...(order.fallbacks && { fallbacks: offers.map((offer) => offer.model) }) };
}

export const secondsFor = (model: Model, seconds: number): number =>
  fitSeconds(model, Math.min(seconds, model.seconds?.max ?? seconds));

/** A clip takes its keyframe's shape, so keyframes are made in the video model's shape nearest to the canvas. */
export function keyframeSize({ width, height, models }: FilmBrief): { width: number; height: number } {
  const ratios = (models.video?.aspects ?? []).map((aspect) => aspect.split(':').map(Number));
  const distance = (ratio: number) => Math.abs(Math.log(ratio / (width / height)));
  const [ratio] = ratios.map(([across = 1, down = 1]) => across / down).sort((a, b) => distance(a) - distance(b));
  if (!ratio || distance(ratio) < 0.02) return { width, height };
  return ratio > width / height ? { width: even(height * ratio), height } : { width, height: even(width / ratio) };
}

const ownPhotos = ({ own }: FilmBrief): string[] => own.filter(({ kind }) => kind === 'image').map(({ id }) => id);
export const isOwnClip = ({ own }: FilmBrief, { asset }: Shot): boolean =>
  own.some(({ id, kind }) => id === asset && kind === 'video');

/** A paid picture. It draws on as many of the photos and reference stills as its model takes. */
function paidPicture(
  { brief, head, references }: Production,
  piece: Piece,
  name: string,
  text: string,
  from: (string | Piece)[],
  ownStyle?: string,
) {
  const { image, edit } = brief.models;
  const available = from.filter((each) => typeof each === 'string' || references.includes(each.part));
  const given = available.slice(0, edit.more ?? edit.takes.length);
  const match = given.length > 0 && `Keep the subjects${ownStyle ? '' : ' and the look'} of the reference pictures`;
  const prompt = sentences(text, ownStyle || head.style, match, 'No text, captions or logos');
  const files = given.filter((each) => typeof each === 'string');
  const uses = given.filter((each) => typeof each !== 'string');
  return planPiece(brief, piece, given.length ? edit : image, { prompt, name, files, ...keyframeSize(brief) }, uses);
}

function still(film: Production, shot: Shot, number: number): PlannedPiece {
  const { brief, head } = film;
  const [piece, name] = [{ shot: number, part: 'still' } as const, `Shot ${number}`];
  if (brief.tier === 'draft') {
    const hints = {
      label: `Shot ${number} · ${CAMERA[shot.camera]}`,
      theme: (brief.about || brief.script || head.title).slice(0, 300).toWellFormed(),
      colours: (brief.brand.colours ?? []).join(','),
      layout: shot.title ? 'backdrop' : 'card',
      // A remade card is laid out afresh, or it would come out the same.
      variant: number + (brief.from?.remake ? 1 + 2 * Number.parseInt(brief.from.film.slice(-2), 16) : 0),
    };
    const { width, height } = brief;
    return planPiece(brief, piece, brief.models.image, { prompt: shot.prompt, name, files: [], width, height, hints });
  }
  const cast = head.characters
    .map((each, index) => ({ ...each, from: each.photo ?? ({ shot: 0, part: `character-${index + 1}` } as const) }))
    .filter((each) => shot.characters.includes(each.name));
  const setting = head.scenes.find((each) => each.name === shot.scene)?.setting;
  const text = sentences(shot.prompt, setting, ...cast.map((each) => `${each.name}: ${each.look}`));
  const photos = head.characters.some((each) => each.photo) ? [] : ownPhotos(brief).slice(0, 3);
  const sources: (string | Piece)[] = [...cast.map(({ from }) => from), { shot: 0, part: 'style' }, ...photos];
  return paidPicture(film, piece, name, text, sources, shot.style);
}

/** Whether the film's voice can say a line. One that it cannot is captioned instead. */
export const isSpoken = ({ models: { voice } }: FilmBrief, line: string): boolean =>
  Boolean(voice && line && !(isDraft(voice) && whyUnspeakable(line)));

/** What one shot buys. A person's own photo serves as its keyframe, and their own clip as the whole shot. */
export function planShot(film: Production, shot: Shot, number: number): PlannedPiece[] {
  const { brief, head } = film;
  const { video, voice } = brief.models;
  const pieces = shot.asset ? [] : [still(film, shot, number)];
  if (video && !isOwnClip(brief, shot)) {
    const order = {
      prompt: sentences(shot.prompt, `Camera: ${CAMERA[shot.camera]}`, shot.style || head.style),
      name: `Shot ${number}`,
      seconds: secondsFor(video, shot.seconds),
      files: [],
      ...keyframeSize(brief),
    };
    pieces.push(planPiece(brief, { shot: number, part: 'clip' }, video, order, [{ shot: number, part: 'still' }]));
  }
  if (voice && isSpoken(brief, wordsOf(shot))) {
    const order = { prompt: wordsOf(shot), name: `Narration ${number}`, files: [] };
    pieces.push(planPiece(brief, { shot: number, part: 'voice' }, voice, order));
  }
  return pieces;
}

/** What the film buys once: music, and the reference stills that its generated shots draw on. */
function planShared(brief: FilmBrief, board: Board): PlannedPiece[] {
  const film = { brief, head: board, references: [] };
  const generated = brief.tier === 'draft' ? [] : board.shots.filter((each) => !each.asset);
  const pieces = board.characters.flatMap(({ name, look, photo }, index) => {
    if (photo || !generated.some((each) => each.characters.includes(name))) return [];
    const text = `A full-length reference picture of ${name} on a plain background. ${look}`;
    return paidPicture(
      film,
      { shot: 0, part: `character-${index + 1}` },
      `Reference: character ${index + 1}`,
      text,
      [],
    );
  });
  if (generated.length > 1) {
    const text = `One frame that sets the look of a film about ${brief.about.slice(0, 500) || board.title}`;
    pieces.push(paidPicture(film, { shot: 0, part: 'style' }, 'Reference: style', text, ownPhotos(brief).slice(0, 3)));
  }
  const { music } = brief.models;
  if (!music) return pieces;
  const seconds = secondsFor(music, Math.min(Math.ceil(secondsOf(board.shots)), MAX_MUSIC_SECONDS));
  const prompt = board.music || `Instrumental music for ${board.title}`;
  return [
    ...pieces,
    planPiece(brief, { shot: 0, part: 'music' }, music, { prompt, name: 'Music', seconds, files: [] }),
  ];
}

/** A picture's prompt is cut to fit its model, but a line has to be said whole. */
export function requireSayable(brief: FilmBrief, shots: Shot[]): void {
  const { voice } = brief.models;
  for (const [index, narration] of shots.map(wordsOf).entries()) {
    if (!voice || !isSpoken(brief, narration)) continue;
    const what = `Characters in the narration of shot ${index + 1}, for ${voice.id}`;
    requireWithin(narration.length, voice.promptCharacters ?? Infinity, what);
  }
}

/** Everything that a board needs bought. `isAvailable` says which reference stills the shots may use. */
export function planPieces(
  brief: FilmBrief,
  board: Board,
  isAvailable: (piece: PlannedPiece) => boolean = () => true,
): PlannedPiece[] {
  const shared = planShared(brief, board);
  const film = { brief, head: board, references: shared.filter(isAvailable).map(({ part }) => part) };
  return [...shared, ...board.shots.flatMap((each, index) => planShot(film, each, index + 1))];
}
