import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { source } from '../../planning/references.ts';
import { type Filling, requireFilled, slotNamed } from '../../templates/filling.ts';
import { TEMPLATE_LIMITS } from '../../templates/limits.ts';
import type { TemplateSlot } from '../../templates/slots.ts';
import { quoted } from '../../words.ts';
import type { ToolContext } from '../tool.ts';

const slotInput = z.object({
  name: z.string().max(LIMITS.nameCharacters),
  value: z.union([z.string().max(LIMITS.textCharacters), z.number(), source]),
});
export type SlotInput = z.infer<typeof slotInput>;

const isMap = (given: unknown): given is object => typeof given === 'object' && given !== null && !Array.isArray(given);

/** A model's schema cannot have a map, and a recipe reads best with one, so both are taken. */
export const slotInputs = z.preprocess(
  (given) => (isMap(given) ? Object.entries(given).map(([name, value]) => ({ name, value: value ?? '' })) : given),
  z.array(slotInput).max(TEMPLATE_LIMITS.slots),
);

/** Makes a source of each media slot's text: an asset's id, or the name of an attached or recent file. */
export function withSources(given: SlotInput[], slots: TemplateSlot[], { refs, workspace }: ToolContext): SlotInput[] {
  return given.map(({ name, value }) => {
    const isMedia = slotNamed(slots, name).type === 'media';
    if (typeof value === 'object' && !isMedia) refuse(`${quoted(name)} takes text, not a picture.`);
    const typed = typeof value === 'object' ? '' : String(value).trim();
    if (!isMedia || !typed) return { name, value };
    const named = [...refs, ...workspace.library.recent].find(
      (each) => each.name.toLowerCase() === typed.toLowerCase(),
    );
    if (!named && !typed.startsWith('asset_'))
      refuse(`${quoted(name)} takes a picture or a video, and ${quoted(typed)} is not one in the library.`);
    return { name, value: { asset: named?.id ?? typed } };
  });
}

/** Each slot's name with its text, or with the id of its media. */
export const slotEntries = (given: SlotInput[], slots: TemplateSlot[], context: ToolContext): [string, string][] =>
  withSources(given, slots, context).map(({ name, value }) => [
    name,
    typeof value === 'object' ? context.asset(value).id : String(value),
  ]);

export function requireDrawable(slots: TemplateSlot[], filling: Filling, context: ToolContext): void {
  requireFilled(slots, filling);
  for (const [slot, id] of Object.entries(filling.media)) {
    const { kind, name } = context.asset({ asset: id });
    if (kind !== 'image' && kind !== 'video')
      refuse(`${quoted(slot)} takes a picture or a video, and ${quoted(name)} is neither.`);
  }
}
