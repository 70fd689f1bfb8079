import { refuse } from '../../errors.ts';
import { withoutUndefined } from '../../lists.ts';
import type { Reference } from '../../planning/references.ts';
import type { Command } from '../../timeline/commands.ts';
import {
  type Item,
  type ItemEffect,
  isMedia,
  isPicture,
  itemsOf,
  type MediaItem,
  type Timeline,
  type Track,
} from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import type { Effect, ToolContext } from '../tool.ts';
import { fullFramePictures } from './layers.ts';

export const edit = (change: string, commands: Command[]): Effect => ({ kind: 'edit', change, commands });
export const replaceItems = (items: Item[]): Command[] => [{ type: 'replaceItems', items }];
export const editItems = (change: string, items: Item[]): Effect => edit(change, replaceItems(items));

/** For a card: one item's name in quotes, or else a count such as "3 clips". */
export function nameOf(items: Item[]): string {
  const [first] = items;
  if (first && items.length === 1) return quoted(first.name);
  return count(items.length, items.every(isMedia) ? 'clip' : 'item');
}

/** The track that the others follow: the main one, or in a project with no pictures its first sound. */
export const leadTrack = ({ tracks }: Timeline): Track =>
  (tracks.find((track, index) => track.items.length > 0 && (index === 0 || track.kind === 'audio')) ??
    tracks[0]) as Track;

/** The items in `target`, or on the whole timeline, that pass a test. Refuses if there are none. */
export function selectItems<Kind extends Item>(
  context: ToolContext,
  target: Reference | undefined,
  test: (item: Item) => item is Kind,
  needed: string,
): [Kind, ...Kind[]] {
  const given = target ? context.items(target) : itemsOf(context.timeline);
  const [first, ...rest] = given.filter(test);
  if (!first) refuse(`There is no ${needed} ${target ? `in ${nameOf(given)}` : 'on the timeline'}.`);
  return [first, ...rest];
}

/** A copy with these fields changed. One set to undefined is left out, so that undoing a setting restores the hash. */
export const withFields = <Kind extends Item>(item: Kind, fields: Partial<Kind>): Kind =>
  withoutUndefined({ ...item, ...fields });

/** Sets an item's effect of one type, or removes it when `effect` is undefined. */
export function withEffect(item: MediaItem, type: ItemEffect['type'], effect: ItemEffect | undefined): MediaItem {
  const effects = [...(item.effects ?? []).filter((each) => each.type !== type), ...(effect ? [effect] : [])];
  return withFields(item, { effects: effects.length ? effects : undefined });
}

/** With no target, the pictures that fill the frame, so that a logo is not graded or zoomed along with them. */
export function picturesIn(context: ToolContext, target?: Reference): MediaItem[] {
  const items = target
    ? selectItems(context, target, isPicture, 'picture')
    : fullFramePictures(context.timeline, context);
  return items.length > 0 ? items : refuse('There is no picture on the timeline.');
}
