import { refuse } from '../errors.ts';
import { slotKey } from '../recipes/recipe.ts';
import { listed, quoted } from '../words.ts';
import type { Brand } from '../workspaces/workspace.ts';
import { isFixedPicture, type SavedTemplate } from './saved.ts';
import { slotValues, type TemplateSlot } from './slots.ts';

/** What a template's slots hold: text, numbers and colours in `values`, and in `media`, where each picture is. */
export type Filling = Record<'values' | 'media', Record<string, string>>;

/** The slot that a person meant, whatever its letter case. */
export function slotNamed(slots: TemplateSlot[], typed: string): TemplateSlot {
  const slot = slots.find(({ name }) => name === typed) ?? slots.find(({ name }) => slotKey(name) === slotKey(typed));
  const known = slots.filter((each) => !isFixedPicture(each)).map(({ name }) => name);
  return slot ?? refuse(`The template has no slot ${quoted(typed)}. Its slots: ${known.join(', ') || 'none'}.`);
}

/** What a template holds before anyone fills it: its fixed pictures, and the brand in the slots `logo` and `brand`. */
function ownFilling({ slots, refs }: Pick<SavedTemplate, 'slots' | 'refs'>, { name, logo }: Brand): Filling {
  const has = (wanted: string, type: TemplateSlot['type']) =>
    slots.some((slot) => slot.name === wanted && slot.type === type);
  return {
    values: name && has('brand', 'text') ? { brand: name } : {},
    media: { ...refs, ...(logo && has('logo', 'media') && { logo }) },
  };
}

/** A filling with these slots set. An empty value takes a slot's own away. */
export function withSlots(
  filling: Filling,
  slots: TemplateSlot[],
  given: Iterable<readonly [string, string]>,
): Filling {
  const parts = { values: new Map(Object.entries(filling.values)), media: new Map(Object.entries(filling.media)) };
  for (const [typed, value] of given) {
    const { name, type } = slotNamed(slots, typed);
    const part = parts[type === 'media' ? 'media' : 'values'];
    if (value.trim()) part.set(name, value.trim());
    else part.delete(name);
  }
  return { values: Object.fromEntries(parts.values), media: Object.fromEntries(parts.media) };
}

/** As `withSlots`, but an empty value, such as a feed's empty cell, leaves the brand in its place. */
export function fillingFor(
  template: Pick<SavedTemplate, 'slots' | 'refs'>,
  brand: Brand,
  given: Iterable<readonly [string, string]>,
): Filling {
  const [own, set] = [ownFilling(template, brand), withSlots({ values: {}, media: {} }, template.slots, given)];
  return { values: { ...own.values, ...set.values }, media: { ...own.media, ...set.media } };
}

/** Refuses a filling that leaves out a required slot, or has a value of the wrong type. */
export function requireFilled(slots: TemplateSlot[], { values, media }: Filling): void {
  const missing = slots.filter(
    ({ name, type, required }) => required && !Object.hasOwn(type === 'media' ? media : values, name),
  );
  if (missing.length > 0) refuse(`The template needs a value for ${listed(missing.map(({ name }) => quoted(name)))}.`);
  slotValues(slots, values);
}

/** Stands for a picture that is not given, or not made yet. */
export const PLACEHOLDER = '';

const STAND_INS = { number: '1', colour: '#808080' };

/** For a preview: every empty slot gets its sample. One with none gets a stand-in, if it is required or `everySlot`. */
export function withSamples(filling: Filling, slots: TemplateSlot[], everySlot = false): Filling {
  const samples: Filling = { values: {}, media: {} };
  for (const { name, type, required, sample, default: usual } of slots) {
    const needed = (required || everySlot) && usual === undefined;
    if (type !== 'media') {
      const value = sample ?? (needed ? (type === 'text' ? name : STAND_INS[type]) : undefined);
      if (value !== undefined) samples.values[name] = value;
    } else if (!isFixedPicture({ name }) && (needed || name !== 'logo')) samples.media[name] = PLACEHOLDER;
  }
  return { values: { ...samples.values, ...filling.values }, media: { ...samples.media, ...filling.media } };
}

/** Matches files, by name, to the fixed pictures that a template shows. `kept` serves for any that is not given. */
export function refsFor(slots: TemplateSlot[], files: Map<string, string>, kept: Record<string, string> = {}) {
  const shown = slots.filter(isFixedPicture).map(({ name }) => name);
  const same = (one: string, other: string) => one.normalize().toLowerCase() === other.normalize().toLowerCase();
  const unused = [...files.keys()].find((file) => !shown.some((name) => same(name, file)));
  if (unused !== undefined) refuse(`No src in the template names ${quoted(unused)}.`);
  const refs = shown.map((name) => {
    const source = [...files].find(([file]) => same(name, file))?.[1] ?? kept[name];
    return [
      name,
      source ?? refuse(`The template shows ${quoted(name)}. Give that file with it (--ref FILE).`),
    ] as const;
  });
  return Object.fromEntries(refs);
}
