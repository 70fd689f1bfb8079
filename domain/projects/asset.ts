import type { FrameRate, Ticks } from '../time.ts';

export type AssetKind = 'video' | 'audio' | 'image' | 'transcript' | 'font';

export interface MediaFacts {
  kind: AssetKind;
  /** Zero for a still. */
  duration: Ticks;
  /** The size as shown: after rotation, in square pixels. */
  picture?: {
    width: number;
    height: number;
    fps?: FrameRate;
    hdr?: boolean;
    alpha?: boolean;
    /** Set unless the file is tagged as ordinary video. */
    colour?: 'pq' | 'hlg' | 'untagged';
  };
  sound?: { channels: number; sampleRate: number };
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
}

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
