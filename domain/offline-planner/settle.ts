import { Refusal } from '../errors.ts';
import { group, type Question, type Reference } from '../planning/references.ts';
import { type Item, mainItems } from '../timeline/timeline.ts';
import { nameOf } from '../tools/editing/inputs.ts';
import { quoted } from '../words.ts';
import { Clause } from './clause.ts';
import { type Draft, targetOf } from './draft.ts';
import { type Call, phrase } from './phrase.ts';
import { tokenise } from './tokens.ts';

/** Planning stops until a person answers. */
export class Asking extends Error {
  readonly question: Question;

  constructor(question: Question) {
    super(question.text);
    this.question = question;
  }
}

/** Tools that mean something else when they are applied to each piece of a clip. */
const WORKS_ON_EDGES = /^(timeline\.(trim|cut|split|duration|transition)|motion\.(?!easing))/;

const THINGS = phrase('[i (mean|meant)] {target:items}', ({ target }) => target);
const OPTION = phrase(
  '[the] [option|number] ({n:count}|{n:ordinal} [one|option]|last [one] #last=yes)',
  ({ n }) => n ?? -1,
);
const ALL = phrase('(all|both|each) [of them]', () => true);

const sameItems = (one: Item[], other: Item[]) =>
  one.length === other.length && one.every(({ id }, index) => id === other[index]?.id);
const isPositional = (target: Reference): boolean =>
  target.by === 'group'
    ? [...target.include, ...target.except].some(isPositional)
    : ['position', 'longest', 'shortest', 'time'].includes(target.by);

/** The latest answer on a topic. Notes may renumber the steps, so one from before them must be about the same words. */
export function answerOn({ context: { remarks } }: Draft, topic: string, words: string) {
  const lastNotes = remarks.findLastIndex(({ kind }) => kind === 'notes');
  return remarks.findLast(
    (remark, index): remark is Extract<typeof remark, { kind: 'answer' }> =>
      remark.kind === 'answer' &&
      remark.question.topic === topic &&
      (index > lastNotes || remark.question.text.startsWith(`${quoted(words)}: `)),
  );
}

/** The call with its target made certain: by a person's answer, or against what the earlier steps do to the clips. */
export function settle(call: Call, draft: Draft, words: string): Call {
  const given = targetOf(call);
  if (!given) return call;
  const target =
    answered(draft, words) ??
    (draft.inPieces ? afterCutting(call, given, draft) : afterRearranging(given, draft, words));
  const pieces = target.by === 'name' || target.by === 'only' ? draft.peek(target) : [];
  if (
    pieces.length > 1 &&
    WORKS_ON_EDGES.test(call.tool) &&
    !(call.tool === 'motion.fade' && pieces[0]?.kind === 'audio')
  ) {
    throw new Refusal(
      'bad_input',
      `${nameOf(pieces.slice(0, 1))} is in ${pieces.length} pieces. Name one by its position, such as "the last clip".`,
    );
  }
  return { ...call, input: { ...call.input, target } };
}

function answered(draft: Draft, words: string): Reference | undefined {
  const number = draft.steps.length + 1;
  const answer = answerOn(draft, `target:${number}`, words) ?? answerOn(draft, `order:${number}`, words);
  if (!answer) return undefined;
  const { options, text } = answer.question;
  const clause = new Clause(answer.text, tokenise(answer.text.replace(/[.!]+$/, '')), {
    ...draft.hearing(),
    it: undefined,
  });
  const option = clause.as(OPTION);
  const picked = answer.value ?? (option && options.at(option < 0 ? -1 : option - 1)?.value);
  // Only six options are shown, so they are "all" or "the last" only when the question counted no more.
  const complete = !(Number(/(\d+) items fit/.exec(text)?.[1]) > options.length);
  if (picked && (answer.value || option !== -1 || complete)) return { by: 'ids', ids: picked.split(' ') };
  if (clause.as(ALL) && complete) return { by: 'ids', ids: options.flatMap(({ value }) => value.split(' ')) };
  const named = clause.as(THINGS);
  if (!named)
    throw new Refusal(
      'bad_input',
      `The answer ${quoted(answer.text)} names no item. Try "the second clip", or a name.`,
    );
  return named;
}

/** In "delete clip 1 and mute clip 2", clip 2 is one clip before the deletion and another after it. */
function afterRearranging(target: Reference, draft: Draft, words: string): Reference {
  if (draft.steps.length === 0 || !isPositional(target)) return target;
  const [before, after] = [draft.peek(target, draft.context.timeline), draft.peek(target)];
  const pinned = draft.original(before);
  if (!pinned || sameItems(before, after) || draft.peek(pinned).length === 0) return target;
  if (after.length === 0) return pinned;
  if (!draft.original(after)) {
    throw new Refusal(
      'bad_input',
      'An earlier step changes which clip that is. Ask for this first, or say "it" or a name.',
    );
  }
  const option = (items: Item[], when: string) => ({
    label: `${nameOf(items)}, counting ${when}`,
    value: items.map(({ id }) => id).join(' '),
  });
  throw new Asking({
    topic: `order:${draft.steps.length + 1}`,
    text: `${quoted(words)}: an earlier step changes the order of the clips. Which do you mean?`,
    options: [option(before, 'as they are now'), option(after, 'after that step')],
  });
}

/** Cutting pauses leaves each clip in pieces, which only its name still covers. */
function afterCutting(call: Call, target: Reference, draft: Draft): Reference {
  const clips = new Set(mainItems(draft.timeline));
  const items = draft.peek(target);
  if (
    target.by === 'all' ||
    target.by === 'step' ||
    (items.length > 0 && !items.some((item) => clips.has(item) || item.kind === 'audio'))
  )
    return target;
  if (items.length > 0 && target.by === 'only' && !items.some((item) => clips.has(item))) return target;
  const { direction } = call.input as { direction?: string };
  if (
    call.tool === 'motion.fade' &&
    target.by === 'position' &&
    target.from === target.to &&
    target.from === { in: 1, out: -1 }[direction ?? '']
  )
    return target;

  const names = items.map(({ name }): Reference => ({ by: 'name', name }));
  const alone = items.every(({ name }) => [...clips].filter((clip) => clip.name === name).length <= 1);
  const byName = names.length > 0 && alone && !WORKS_ON_EDGES.test(call.tool) ? group(names) : undefined;
  if (!byName)
    throw new Refusal('bad_input', 'Cutting the pauses leaves the clips in pieces. Ask for this before that.');
  return byName;
}
