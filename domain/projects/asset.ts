import type { FrameRate, Ticks } from '../time.ts';

export type AssetKind = 'video' | 'audio' | 'image' | 'transcript' | 'font' | 'script';

/** One of a file's audio streams. */
export interface SoundTrack {
  channels: number;
  /**
   * `heard` plays unless the user chooses others. A `copy` is already part of a track that is heard, and an
   * `alternative` is meant in place of it: another language, a commentary or a downmix.
   */
  use: 'heard' | 'copy' | 'alternative' | 'undecodable';
  /** Its channels name no speakers: each is a microphone of its own. */
  discrete?: true;
  /** Its title, or else its language. */
  label?: string;
}

export interface Sound {
  channels: number;
  sampleRate: number;
  /** In the file's order. Left out for a file with just one, whose channels are for speakers. */
  tracks?: SoundTrack[];
}

export interface Picture {
  /** The size as shown: after rotation, in square pixels. */
  width: number;
  height: number;
  /** The rate of its motion. */
  fps?: FrameRate;
  /** When its first keyframe is shown, if the sound starts before that. */
  start?: Ticks;
  hdr?: boolean;
  alpha?: boolean;
  /** Set unless the file is tagged as ordinary video. */
  colour?: 'pq' | 'hlg' | 'untagged';
  /** Set for a wide gamut that is not HDR. */
  primaries?: 'bt2020' | 'p3';
  /** With `some`, each frame says whether it is. */
  interlaced?: 'all' | 'some';
  /** The decoder to use, where ffmpeg's own would drop the transparency. */
  decoder?: 'libvpx' | 'libvpx-vp9';
}

/**
 * Why a file cannot be played as it is. Its `clock` jumps or starts again, its `container` hides the picture or its
 * keyframes from ffmpeg, or its `sound` changes format midway. A `picture` is a still or an animation that ffmpeg would
 * not show as a browser does.
 */
export type Repair = 'clock' | 'container' | 'sound' | 'picture';

/** The description of a file: what a player makes of it. */
export interface MediaFacts {
  kind: AssetKind;
  /** Zero for a still. */
  duration: Ticks;
  picture?: Picture;
  sound?: Sound;
  /** The file ends before its recording did. `duration` is of the part that plays. */
  cutOff?: true;
  /** Set for an animated picture: how often it plays before its last frame stays, or 0 for ever. `duration` is of one play. */
  plays?: number;
  /** It is played from a normalised copy, which has these put right. */
  repairs?: Repair[];
}

/** A stored file that plays as an asset is described, and whatever else is true of it and not of the original. */
export interface NormalisedCopy extends Pick<MediaFacts, 'picture' | 'sound'> {
  file: string;
}

/** Where generated media came from. */
export interface Origin {
  run: string;
  model: string;
  prompt: string;
  credits: number;
  draft: boolean;
}

/** An entry in a workspace's media library. */
export interface Asset extends MediaFacts {
  id: string;
  name: string;
  /** The key of its bytes in storage: their SHA-256, and an extension. */
  file: string;
  origin?: Origin;
  /** It is a render with generated media in it. */
  holdsGenerated?: true;
  /** Made when an asset with `repairs` is first used. */
  copy?: NormalisedCopy;
  /** An earlier release described it, so it is read again when it is next used. */
  unread?: true;
}

/** The asset with its normalised copy, if it has one, in place of its own file. */
export const asPlayed = (asset: Asset): Asset => (asset.copy ? { ...asset, ...asset.copy } : asset);

/** Whether its file is a still or an animated picture. The copy of an animated one is a video. */
export const isPictureFile = ({ kind, plays, file }: Pick<Asset, 'kind' | 'plays' | 'file'>): boolean =>
  kind === 'image' || (plays !== undefined && !file.endsWith('.mov'));

/** Whether it is, or contains, generated media. Platforms require that to be declared. */
export const isSynthetic = ({ origin, holdsGenerated }: Asset): boolean => Boolean(origin || holdsGenerated);

const PENDING = 'pending:';

/** Stands in for what a step will make, so that the steps after it can be rehearsed. */
export function pendingAsset(stepKey: string, name: string, facts: MediaFacts): Asset {
  return { ...facts, id: PENDING + stepKey, name, file: '' };
}

/** The key of the step that will make this asset, if it is not made yet. */
export const awaitedStep = (assetId: string): string | undefined =>
  assetId.startsWith(PENDING) ? assetId.slice(PENDING.length) : undefined;
