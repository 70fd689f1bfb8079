import { refuse } from '../errors.ts';
import { group, type Reference } from '../planning/references.ts';
import { type Item, mainItems } from '../timeline/timeline.ts';
import { nameOf } from '../tools/editing/items.ts';
import { quoted } from '../words.ts';
import { NeedsAnswer, targetFromAnswer } from './answers.ts';
import type { Call } from './phrase.ts';
import { type PlanBuilder, targetOf } from './plan-builder.ts';

/** Tools that mean something else when they are applied to each piece of a clip. */
const WORKS_ON_EDGES = /^(timeline\.(trim|cut|split|duration|transition)|motion\.(?!easing))/;

const sameItems = (one: Item[], other: Item[]) =>
  one.length === other.length && one.every(({ id }, index) => id === other[index]?.id);
const isPositional = (target: Reference): boolean =>
  target.by === 'group'
    ? [...target.include, ...target.except].some(isPositional)
    : ['position', 'longest', 'shortest', 'time'].includes(target.by);

/** The call with its target resolved: by the user's answer, or allowing for what earlier steps do to the clips. */
export function resolveTarget(call: Call, builder: PlanBuilder, words: string): Call {
  const given = targetOf(call);
  if (!given) return call;
  const target =
    targetFromAnswer(builder, words) ??
    (builder.isCutUp ? afterCutting(call, given, builder) : afterRearranging(given, builder, words));
  const pieces = target.by === 'name' || target.by === 'only' ? builder.findItems(target) : [];
  const fadesSound = call.tool === 'motion.fade' && pieces[0]?.kind === 'audio';
  if (pieces.length > 1 && WORKS_ON_EDGES.test(call.tool) && !fadesSound) {
    const advice = 'Name one by its position, such as "the last clip".';
    refuse(`${nameOf(pieces.slice(0, 1))} is in ${pieces.length} pieces. ${advice}`);
  }
  return { ...call, input: { ...call.input, target } };
}

/** In "delete clip 1 and mute clip 2", clip 2 is one clip before the deletion and another after it. */
function afterRearranging(target: Reference, builder: PlanBuilder, words: string): Reference {
  if (builder.steps.length === 0 || !isPositional(target)) return target;
  const [before, after] = [builder.findItems(target, builder.context.timeline), builder.findItems(target)];
  const pinned = builder.pinIfPreexisting(before);
  if (!pinned || sameItems(before, after) || builder.findItems(pinned).length === 0) return target;
  if (after.length === 0) return pinned;
  if (!builder.pinIfPreexisting(after))
    refuse('An earlier step changes which clip that is. Ask for this first, or say "it" or a name.');
  const option = (items: Item[], when: string) => ({
    label: `${nameOf(items)}, counting ${when}`,
    value: items.map(({ id }) => id).join(' '),
  });
  throw new NeedsAnswer({
    topic: `order:${builder.steps.length + 1}`,
    about: quoted(words),
    text: `${quoted(words)}: an earlier step changes the order of the clips. Which do you mean?`,
    options: [option(before, 'as they are now'), option(after, 'after that step')],
  });
}

/** Cutting pauses, or an effect on a range, leaves each clip in pieces, so a later target is turned into names, which cover all the pieces. */
function afterCutting(call: Call, target: Reference, builder: PlanBuilder): Reference {
  const clips = new Set(mainItems(builder.timeline));
  const items = builder.findItems(target);
  if (target.by === 'all' || target.by === 'step') return target;
  const offMainTrack = items.length > 0 && !items.some((item) => clips.has(item));
  if (offMainTrack && (target.by === 'only' || !items.some(({ kind }) => kind === 'audio'))) return target;
  // The first piece still fades in, and the last still fades out.
  const edge = { in: 1, out: -1 }[(call.input as { direction?: string }).direction ?? ''];
  if (call.tool === 'motion.fade' && target.by === 'position' && target.from === edge && target.to === edge)
    return target;

  const names = items.map(({ name }): Reference => ({ by: 'name', name }));
  const alone = items.every(({ name }) => [...clips].filter((clip) => clip.name === name).length <= 1);
  const byName = names.length > 0 && alone && !WORKS_ON_EDGES.test(call.tool) ? group(names) : undefined;
  return byName ?? refuse('An earlier step leaves the clips in pieces. Ask for this before that.');
}
