import { even } from '../numbers.ts';
import { type Asset, pendingAsset } from '../projects/asset.ts';
import { withFallbacks } from '../purchases/choice.ts';
import { fitSeconds, type Model } from '../purchases/models.ts';
import type { Order } from '../purchases/order.ts';
import type { BoardHead, Shot } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { languageName } from './languages.ts';
import { indexOfPart, kindOfPart, languageOfPart, type Piece } from './progress.ts';

export const pieceKey = ({ shot, part }: Piece): string => `${shot}/${part}`;
export const isReference = ({ part }: Piece): boolean => ['style', 'character', 'place'].includes(kindOfPart(part));
export const isPicturePiece = ({ part }: Piece): boolean => part === 'still' || part === 'end' || part === 'clip';
/** Without it there is no shot. */
export const isEssential = ({ part }: Piece): boolean => part === 'still' || part === 'clip';

/** A piece with the order that buys it. `uses` are the pieces whose results join the order's files. */
export interface PlannedPiece extends Piece {
  model: Model;
  /** The models that its order's `fallbacks` name. */
  fallbacks?: Model[];
  order: Order;
  uses: Piece[];
  /** It is the last frame of the clip before, and is bought only if that shot ends up with no clip. */
  continues?: true;
  /** Its length is not known yet, and this is the most that is set aside for. */
  mostSeconds?: number;
  /** The same, of a line that is not translated yet. */
  mostCharacters?: number;
}

export interface Production {
  brief: FilmBrief;
  head: BoardHead;
  /** The reference stills that the film has, or will have. */
  references: Piece['part'][];
}

/** Stands for a keyframe or a reference still that is not made yet. */
export const ANY_PICTURE = pendingAsset('keyframe', 'Keyframe', { kind: 'image', duration: 0 });

export const CLIP_AND_SPEECH = [
  pendingAsset('clip', 'Clip', { kind: 'video', duration: 0 }),
  pendingAsset('speech', 'Speech', { kind: 'audio', duration: 0, sound: { channels: 1, sampleRate: 48_000 } }),
];

/** `files` stand for those that the order will have. */
export function planPiece(
  { fallbacks }: FilmBrief,
  piece: Piece,
  model: Model,
  asked: Omit<Order, 'skill' | 'model'>,
  uses: Piece[] = [],
  files: Asset[] = [...uses, ...asked.files].map(() => ANY_PICTURE),
): PlannedPiece {
  const prompt = model.skill === 'voice' ? asked.prompt : asked.prompt.slice(0, model.promptCharacters).toWellFormed();
  const { order, offers } = withFallbacks(
    [model, ...(fallbacks?.[model.id] ?? [])],
    { ...asked, prompt, skill: model.skill, model: model.id },
    files,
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

export const isOwnClip = ({ own }: FilmBrief, { asset }: Shot): boolean =>
  own.some(({ id, kind }) => id === asset && kind === 'video');

/** A piece as a person is told of it. */
export function describePiece({ shot, part }: Piece): string {
  const [number, language] = [indexOfPart(part) + 1, languageOfPart(part)];
  return {
    still: `shot ${shot}`,
    clip: `shot ${shot}`,
    end: `the end frame of shot ${shot}`,
    voice: `line ${number} of shot ${shot}${language ? ` in ${languageName(language)}` : ''}`,
    lipsync: `the lip-sync of shot ${shot}`,
    sound: `sound effect ${number} of shot ${shot}`,
    music: 'the music',
    ambience: `the ambience of scene ${number}`,
    style: 'the style reference',
    character: `the character ${number} reference`,
    place: `the reference for the place of scene ${number}`,
  }[kindOfPart(part)];
}
