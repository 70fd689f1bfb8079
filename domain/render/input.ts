import { Refusal } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import type { MediaItem, Timeline } from '../timeline/timeline.ts';
import type { TextMatrix } from './ass.ts';
import type { FontStack, Typeface } from './typefaces.ts';

/** Everything that decides what a render looks like. */
export interface RenderInput {
  timeline: Timeline;
  assets: ReadonlyMap<string, Asset>;
  /** The users' own fonts, by asset id. */
  fonts: ReadonlyMap<string, Typeface>;
  builtInFonts: FontStack;
  textMatrix: TextMatrix;
}

export interface Size {
  width: number;
  height: number;
}

export function assetOf({ assets }: Pick<RenderInput, 'assets'>, item: MediaItem): Asset {
  const asset = assets.get(item.asset);
  if (!asset?.file) throw new Refusal('not_found', `The media of "${item.name}" is not in the library.`);
  return asset;
}
