import { refuse } from '../errors.ts';
import type { Model } from '../purchases/models.ts';
import type { FrameRate } from '../time.ts';
import { quoted } from '../words.ts';
import type { Brand } from '../workspaces/workspace.ts';
import { type Board, isNarrator, picturesOf } from './board.ts';
import type { Piece, Stage } from './progress.ts';

export const TIERS = ['draft', 'stills', 'video'] as const;
export type Tier = (typeof TIERS)[number];

export const GENRES = ['promo', 'explainer', 'story', 'greeting'] as const;

/** How those who are seen to speak do so: lips matched to bought voices, the video model's own sound, or neither. */
export const SPEECH = ['lipsync', 'model', 'voiceover'] as const;
export type Speech = (typeof SPEECH)[number];

export const FILM_ID = /^film_[0-9a-f]{20}$/;

export const FILM_RATE: FrameRate = { num: 24, den: 1 };
export const FILM_LUFS = -16;

/** Everything that an approval of a film covers. The director works inside it, and cannot change it. */
export interface FilmBrief {
  /** What the film is about, in the person's own words. */
  about: string;
  genre: (typeof GENRES)[number];
  title?: string;
  mood?: string;
  /** A screenplay, or a storyboard as JSON. */
  script?: string;
  /** The narrator's voice, as it was asked for. */
  voice?: string;
  musicStyle?: string;
  tier: Tier;
  width: number;
  height: number;
  /** Absent when the length is left to the director. */
  seconds?: number;
  shots: { min: number; usual: number; max: number };
  /** The person's own pictures and clips. Each appears in the film. */
  own: { id: string; kind: 'image' | 'video'; name: string }[];
  /** Characters that the person named, such as those of an earlier film. Their photos are references, not shots. */
  cast?: Board['characters'];
  /** Places that the person named or the workspace keeps. Their pictures are references, not shots. */
  places?: Board['scenes'];
  ownMusic?: string;
  narration: boolean;
  captions: boolean;
  /** Only for a film of clips that has dialogue. Without it, every line is laid over the picture. */
  speech?: Speech;
  brand: Brand;
  /** Wait for a person to review the board. */
  review: boolean;
  /** Where else to wait for them. */
  stops?: Stage[];
  /** How many times the critic may have a poor take made again. */
  retakes: number;
  /** With the prices that were approved. `edit` makes a picture from reference pictures. */
  models: {
    image: Model;
    edit: Model;
    /** Silent, if its sound can be switched off. `videoWithSound` is then for the shots that want it. */
    video?: Model;
    videoWithSound?: Model;
    voice?: Model;
    lipsync?: Model;
    sfx?: Model;
    music?: Model;
  };
  /** By the id of one of `models`: what its purchases move on to, in order. Left out if none has any. */
  fallbacks?: Record<string, Model[]>;
  /** The most credits that the film may spend. */
  budget: number;
  deliver?: Delivery;
  /** The finished film whose board this one keeps. */
  from?: { film: string; remake?: Remake; take?: Piece & { take: number } };
}

/** What a film delivers, where that is more than one video in the shape that it is shot in. */
interface Delivery {
  /** The first is the master's. */
  shapes?: string[];
  /** Besides the film's own. */
  languages?: Language[];
  /** A language model translates whatever the person's own files do not. */
  byModel?: boolean;
  /** In seconds. */
  cutdowns?: number[];
  poster?: boolean;
  sidecar?: 'srt' | 'vtt';
}

export interface Language {
  code: string;
  /** Its lines are bought again. Otherwise it is subtitled. */
  voiced: boolean;
  /** The person's own translation of each text. */
  words?: Record<string, string>;
}

/** Every model that a film may buy from. */
export const modelsIn = ({ models, fallbacks = {} }: FilmBrief): Model[] =>
  Object.values(models).flatMap((model) => (model ? [model, ...(fallbacks[model.id] ?? [])] : []));

export interface Remake {
  shot: number;
  /** Replaces the shot's prompt. */
  prompt?: string;
  /** Appended to the prompt. */
  notes?: string;
}

/** A take that was delivered and passed its checks. */
export interface UsableTake extends Piece {
  take: number;
  kept: boolean;
}

/** A finished film, as planning sees it. */
export interface FilmFacts {
  id: string;
  /** The first run that worked on it. */
  chain: string;
  brief: FilmBrief;
  board: Board;
  /** The numbers of the shots that a person dropped. */
  dropped: number[];
  /** The model behind each piece that it bought, by the piece's key. */
  bought: Record<string, string>;
  /** What each of its dubbed lines says, by the piece's key. The board's translation may since have changed. */
  dubs: Record<string, string>;
  /** Of the shots that have a take to spare. */
  takes: UsableTake[];
  /** Its project has edits that the board does not show, made there or carried over from an earlier version. */
  edited: boolean;
  /** The shots whose pictures have since been taken out of its project. */
  removed: { shot: number; stillHeard: boolean }[];
}

/** A finished film without its shots, of which there may be thousands. */
export type RecentFilm = Pick<FilmFacts, 'id' | 'brief'> & { title: string; shots: number };

/** A board may come from a model or a person, so every name and id on it is checked. */
export function requireConsistent(
  { characters, scenes, shots }: Board,
  { own, cast = [], places = [] }: FilmBrief,
): void {
  const photos = new Set([
    ...cast.flatMap(picturesOf),
    ...places.flatMap(({ references = [] }) => references),
    ...own.filter(({ kind }) => kind === 'image').map(({ id }) => id),
  ]);
  const requirePhotos = (of: string, ids: string[] = []) => {
    if (ids.some((id) => !photos.has(id))) refuse(`The photo of ${of} is not one of this film's photos.`);
  };
  for (const each of characters) requirePhotos(quoted(each.name), picturesOf(each));
  for (const each of scenes) requirePhotos(quoted(each.name), each.references);
  const names = new Set(characters.map(({ name }) => name));
  shots.forEach((each, index) => {
    const speakers = each.lines.map(({ speaker }) => speaker).filter((who) => !isNarrator(who));
    const unknown = [...each.characters, ...speakers].find((who) => !names.has(who));
    if (unknown !== undefined) refuse(`Shot ${index + 1} names ${quoted(unknown)}, who is not among the characters.`);
    if (each.scene && !scenes.some((known) => known.name === each.scene))
      refuse(`Shot ${index + 1} is set in ${quoted(each.scene)}, which is not among the scenes.`);
    if (each.endFrame?.asset) requirePhotos(`the end of shot ${index + 1}`, [each.endFrame.asset]);
    if (each.asset && !own.some((known) => known.id === each.asset))
      refuse(`Shot ${index + 1} uses ${quoted(each.asset)}, which is not one of this film's files.`);
  });
}
