import type { Word } from '../projects/analysis.ts';
import type { Asset } from '../projects/asset.ts';
import { toTicks } from '../time.ts';
import type { BoardHead, Shot } from './board.ts';
import type { FilmBrief, Language } from './brief.ts';
import { shotIn } from './languages.ts';
import { downToFrame, type Footage } from './layout.ts';
import { endsOnFrame } from './picture-pieces.ts';
import { effectPart, indexOfPart, kindOfPart, linePart, type Piece, WHOLE_FILM } from './progress.ts';
import { ambienceOf, effectStart } from './sound-pieces.ts';
import { speaksInClip, wantsClipSound } from './speech.ts';

/** The media that a film is cut from. */
export interface Media {
  /** The take to use for a piece. */
  of(piece: Piece): Asset | undefined;
  /** One of the person's own files. */
  own(id?: string): Asset | undefined;
  wordsIn(voice: Asset): Word[] | undefined;
}

/** Gathers a shot's media. `next` is the shot that follows it in the film. */
export function footageFor(
  { brief, head }: { brief: FilmBrief; head: BoardHead },
  media: Media,
  { number, shot, next }: { number: number; shot: Shot; next?: Shot },
): Footage {
  const of = (part: Piece['part']) => media.of({ shot: number, part });
  const [synced, clip] = [of('lipsync'), of('clip')];
  const ambience = ambienceOf(head, shot);
  return {
    number,
    shot,
    picture: synced ?? clip ?? of('still') ?? media.own(shot.asset),
    lipSynced: Boolean(synced),
    playsWhole: Boolean(clip?.sound) && wantsClipSound(brief, head, shot),
    playsToEnd: Boolean(clip && !synced && (endsOnFrame(brief, head, shot) || (next?.continues && !next.asset))),
    voices: shot.lines.map((_, index) => {
      const asset = of(linePart(index));
      return asset && { asset, words: media.wordsIn(asset) };
    }),
    effects: (shot.sounds ?? []).flatMap((_, index) => {
      const asset = of(effectPart(index));
      return asset ? { asset, at: downToFrame(toTicks(effectStart(shot, index))) } : [];
    }),
    ambience: ambience && media.of({ shot: WHOLE_FILM, part: ambience.part }),
  };
}

/** A subtitled film always has captions. In a voiced one, every line is laid over the picture. */
export function briefIn(brief: FilmBrief, language?: Language): FilmBrief {
  if (!language) return brief;
  return language.voiced ? { ...brief, speech: undefined } : { ...brief, captions: true };
}

/** A shot's media and words in another language. Its picture is the same, from before any lip-sync if it is voiced again. */
export function footageIn(
  language: Language,
  { brief, head }: Parameters<typeof footageFor>[0],
  media: Media,
  row: Parameters<typeof footageFor>[2],
): Footage {
  const [film, translated] = [
    { head, brief: briefIn(brief, language) },
    { ...row, shot: shotIn(language, row.shot) },
  ];
  // A recording's word times are of the original words.
  if (!language.voiced) return footageFor(film, { ...media, wordsIn: () => undefined }, translated);
  const of: Media['of'] = ({ shot, part }) => {
    if (part === 'lipsync') return undefined;
    return media.of({ shot, part: kindOfPart(part) === 'voice' ? linePart(indexOfPart(part), language.code) : part });
  };
  return { ...footageFor(film, { ...media, of }, translated), muted: speaksInClip(brief, row.shot) };
}
