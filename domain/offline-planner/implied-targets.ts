import { refuse } from '../errors.ts';
import type { Reference } from '../planning/references.ts';
import { isAudible, isDucked } from '../timeline/timeline.ts';
import type { Reason } from './commentary.ts';
import type { Call } from './phrase.ts';
import { type PlanBuilder, targetOf } from './plan-builder.ts';
import { isAnsweredBy } from './reasons.ts';

/** Fills in a target that a clause leaves out because a neighbouring clause names it. */

const NAMES_THE_WHOLE = /\b(it|everything|whole|entire|all|overall|video|project|timeline|this|start|beginning|end)\b/i;
const LACKS_OBJECT =
  /^(speed up|slow down|mute|normali[sz]e|denoise|trim|shorten|(a (bit|little) )?(louder|quieter)|no (sound|audio))( (by|to|a|down|\d)\b|\d|$| \d)/i;

const lacksTarget = (call: Call, words: string) => !targetOf(call) && !NAMES_THE_WHOLE.test(words);
const cleansSound = ({ tool, input }: Call) =>
  tool === 'timeline.audioEffect' && (input as { effect?: string }).effect !== 'duck';
const areAlike = (one: Call, other: Call) =>
  (one.tool === 'timeline.grade' && other.tool === one.tool) || (cleansSound(one) && cleansSound(other));
const withTarget = (call: Call, target: Reference) => ({ ...call.input, target });

/** "Trim the intro and speed up 2x"; "brighten the beach and add some contrast". */
export function withEarlierTarget(call: Call, words: string, { steps, it }: PlanBuilder): Call {
  const last = steps.at(-1) as Call | undefined;
  if (!it || !last || !lacksTarget(call, words)) return call;
  return LACKS_OBJECT.test(words) || areAlike(last, call) ? { ...call, input: withTarget(call, it) } : call;
}

const LISTENS = /^footage\.(captions|silences)$/;
const ADDS_NO_SOUND = /^timeline\.(text|overlay|cutaway|template)$/;

/** In "add a title and caption it", the title has no speech, so "it" is the video. */
export function withoutSilentTarget(call: Call, words: string, builder: PlanBuilder): Call {
  const { target, ...input } = call.input as { target?: Reference };
  if (!target || !LISTENS.test(call.tool) || !/\bit\b/i.test(words)) return call;
  const items = builder.findItems(target);
  const isSilent =
    (target.by === 'step' && ADDS_NO_SOUND.test(builder.steps[target.step - 1]?.tool ?? '')) ||
    (items.length > 0 && items.every((item) => !isAudible(item) || isDucked(item)));
  return isSilent ? { ...call, input } : call;
}

/** "She pauses a lot in the interview. Cut those pauses." */
export function withTargetFromReason(
  call: Call,
  words: string,
  reason: Reason | undefined,
  builder: PlanBuilder,
): Call {
  if (!reason?.about || builder.findItems(reason.about).some(({ kind }) => kind !== 'video')) return call;
  const answers = /\b(those|that|these)\b/i.test(words) || isAnsweredBy(reason, call.tool);
  const isRemedy = cleansSound(call) || /^(timeline\.(grade|speed)|footage\.(silences|captions))$/.test(call.tool);
  return answers && isRemedy && lacksTarget(call, words) ? { ...call, input: withTarget(call, reason.about) } : call;
}

/** "Remove the hiss and even out the volume on the interview". */
export function shareTargetBack(call: Call, words: string, { steps }: PlanBuilder): void {
  const [last, target] = [steps.at(-1), targetOf(call)];
  if (!last || !target || !/ (on|in|of|for|to|from) /i.test(words)) return;
  if (lacksTarget(last as Call, last.words) && areAlike(last as Call, call))
    last.input = withTarget(last as Call, target);
}

const TAKES_RANGE = /^timeline\.(mute|volume|speed|grade|zoom|blur)$/;

/** In "slow down 0:02 to 0:04 and mute it", "it" could be that part or the whole. */
export function requireOwnRange(call: Call, words: string, { steps }: PlanBuilder): void {
  const last = steps.at(-1);
  const hasRange = ({ input }: { input: unknown }) => 'during' in (input as object);
  if (!last || !hasRange(last) || !TAKES_RANGE.test(last.tool) || !TAKES_RANGE.test(call.tool) || hasRange(call))
    return;
  if (/\b(it|that|this)\b/i.test(words) || lacksTarget(call, words))
    refuse('That could be about the same range, or the whole timeline. Give the range again, or say "everything".');
}

const CHANGES_SOUND = /^timeline\.(mute|volume|speed)$/;
const CHANGES_PICTURE = /^timeline\.(mute|volume|speed|grade|resize)$/;

/** In "generate a clip of rain, no sound", the last words are about the new clip, and must not mute all the others. */
export function requireOwnTarget(call: Call, words: string, { steps, made }: PlanBuilder): void {
  const last = steps.at(-1);
  const justMade = made && last && (last.number === made.step || last.tool === 'timeline.add');
  if (!justMade || NAMES_THE_WHOLE.test(words) || /\b(canvas|resize)\b/i.test(words)) return;
  const couldBeOfIt = (/\.(music|voice|sfx)$/.test(made.tool) ? CHANGES_SOUND : CHANGES_PICTURE).test(call.tool);
  if (!couldBeOfIt || (targetOf(call)?.by ?? 'all') !== 'all' || /\b(clips|videos|every)\b/i.test(words)) return;
  refuse(
    'That could be about what is generated, or about the whole timeline. Describe the new media in one clause, or name what to change, such as "everything".',
  );
}
