import type { Asset } from '../projects/asset.ts';
import type { Size } from '../render/input.ts';

/** A stored picture or video in one of a template's boxes. */
export type SlotMedia = Omit<Asset, 'id' | 'name' | 'origin'>;

/** A template with its slots filled, on a canvas: everything that decides its frames. */
export interface Graphic extends Size {
  html: string;
  values: Record<string, string>;
  media: Record<string, SlotMedia>;
  /** The brand's colours, as #rrggbb, and the stored file of its font. */
  colours?: string[];
  font?: string;
  /** What `--duration` is. */
  seconds: number;
  /** Otherwise it is drawn over black. */
  transparent: boolean;
}
