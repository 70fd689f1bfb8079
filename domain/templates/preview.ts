import type { Size } from '../render/input.ts';
import { type Filling, PLACEHOLDER } from './filling.ts';
import type { Graphic, SlotMedia } from './graphic.ts';
import type { SavedTemplate } from './saved.ts';

export const PLACEHOLDER_SIZE = { width: 1200, height: 1200 };

const placeholder: SlotMedia = { file: PLACEHOLDER, kind: 'image', duration: 0, picture: PLACEHOLDER_SIZE };

/** A template's graphic outside any timeline. `described` has the filling's media, and the rest get a placeholder. */
export const previewGraphic = (
  { html, seconds, overlay }: Pick<SavedTemplate, 'html' | 'seconds' | 'overlay'>,
  { values, media }: Filling,
  look: Size & Partial<Pick<Graphic, 'seconds' | 'transparent' | 'colours' | 'font'>>,
  described: ReadonlyMap<string, SlotMedia> = new Map(),
): Graphic => ({
  ...look,
  html,
  values,
  media: Object.fromEntries(Object.entries(media).map(([slot, key]) => [slot, described.get(key) ?? placeholder])),
  seconds: look.seconds ?? seconds,
  transparent: look.transparent ?? overlay,
});

/** With a placeholder for each picture or video that is still to be generated. */
export const withPlaceholders = (graphic: Graphic): Graphic => ({
  ...graphic,
  media: Object.fromEntries(
    Object.entries(graphic.media).map(([slot, each]) => [slot, each.file ? each : placeholder]),
  ),
});
