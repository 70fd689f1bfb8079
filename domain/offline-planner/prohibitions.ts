import type { Reference } from '../planning/references.ts';
import { TOOLS } from '../tools/table.ts';
import type { Clause, Interpretation } from './clause.ts';
import { toImperatives } from './paraphrases.ts';
import { type Call, phrase } from './phrase.ts';
import { type PlanBuilder, targetOf } from './plan-builder.ts';
import { REMOVE } from './vocabulary.ts';

/** Clauses that say what must not be done. */

const NEGATIONS = [
  '(whatever you do (, )?|make sure you )?(dont|do not)|never|without',
  '(i|we) (dont|do not) want (you )?to|(be sure|make sure|try) not to',
  "(no|there 's no|you dont) need to",
  '(instead of|rather than)(?= [a-z]+ing )',
];
const NEGATION = new RegExp(`^(${NEGATIONS.join('|')})(?= |$)`);

const THE_REST = '((everything|anything|nothing) else|the (rest|others|other (clips|ones|two|one|shots)))';
const SPARED = `({target:items}|${THE_REST})` as const;
const AS_IT_IS = `[exactly|completely] (alone|untouched|unchanged|intact|as [it] is|as they are|the same|
  where (it is|they are)|the way (it is|they are)|be|going|playing|at (normal|regular) speed|in (colour|color))`;

const LEAVE_ALONE = phrase(
  `(leave|keep) ${SPARED} [${AS_IT_IS}|in|on|in there]|((dont|do not|never) (touch|change|alter|mess with)|
    without (touching|changing)) ${SPARED}|not [on|for|to|in|from] ${SPARED}|nothing else|
    ${SPARED} ((can|should|must) stay|stays|stay|(is|are|'s) fine) [${AS_IT_IS}]`,
  ({ target }) => target ?? null,
);

/** The items that a clause says to leave alone; null for everything that is not named elsewhere. */
export const parseLeaveAlone = (clause: Clause): Reference | null | undefined =>
  /\b(only|just)\b/.test(clause.normalised) ? undefined : clause.parse(LEAVE_ALONE);

export const isNegated = (clause: Clause): boolean => NEGATION.test(clause.normalised);

const ANYTHING = phrase(`${REMOVE} anything [else|out]`, () => true);

/** Each gives the instruction that is forbidden. */
const PROHIBITION_PHRASES = [
  phrase('(no need for|(dont|do not) bother with) [any] {what:rest}', ({ what }) => `add ${what}`),
  phrase('no {what:rest}', ({ what = '' }) => `add ${what.replace(/ (needed|necessary|required)$/i, '')}`),
  phrase(
    `(keep|leave) (the (audio|sound) [(on|of|in) {thing:thing}]|{thing:thing} ['s] (audio|sound)) [on|in|as [it] is|
      alone]`,
    ({ thing = 'everything' }) => `mute ${thing}`,
  ),
  // "I don't want captions", when there are none to remove, asks that none be added.
  phrase('(i|we) (dont|do not) (want|need) [any] {target:items}', ({ target }, { findItems, words }) =>
    target?.by === 'all' && findItems(target).length === 0
      ? words.replace(/^.*? (want|need)( any)?/i, 'add')
      : undefined,
  ),
  phrase('not {how:rest}', ({ how }) => `make it ${how}`),
  phrase('(leave|keep) [all] the (pauses|silences) [in|alone|as they are]', () => 'cut the pauses'),
  phrase(
    '(keep|leave) the [clip] order [alone|the same|as [it] is]|(dont|do not|without) (change|changing) the order',
    () => 'reverse the order',
  ),
];

/** What a clause forbids, interpreted as if it were an instruction. */
export function parseProhibition(clause: Clause): Interpretation | undefined {
  // "No sound on the intro" is an instruction.
  if (/^no (?!need)/.test(clause.normalised) && !isNegated(clause) && clause.interpret()) return undefined;
  const [negation] = NEGATION.exec(clause.normalised) ?? [];
  const rest = negation && clause.after(negation.split(' ').length).words;
  const negated = !rest
    ? []
    : /^(without|instead|rather)/.test(negation ?? '')
      ? [...toImperatives(rest), `add ${rest}`]
      : [rest];
  if (negated.some((instruction) => clause.reworded(instruction).parse(ANYTHING)))
    return { tool: 'timeline.delete', outcome: [], penalty: 0, corrections: [] };
  const instructions = [
    ...PROHIBITION_PHRASES.flatMap((prohibition) =>
      clause.matches(prohibition).flatMap(({ value, context }) => prohibition.read(value, context) ?? []),
    ),
    ...negated.map((instruction) =>
      instruction
        .replace(/ (just )?yet$/i, '')
        .replace(/\banything( else)?$/i, 'everything')
        .replace(/\bany /i, ''),
    ),
  ];
  return instructions.map((instruction) => clause.reworded(instruction).interpret()).find(Boolean);
}

/** Something that the request forbids. It protects the items in `ids`, or all items if that is absent. */
export interface Prohibition {
  words: string;
  forbids(call: Call): boolean;
  ids?: Set<string>;
}

/** The ids that a prohibition protects. They also become what "it" means in the next clause. */
function protect(target: Reference | undefined, builder: PlanBuilder): Set<string> | undefined {
  const items = target ? [...builder.findItems(target, builder.context.timeline), ...builder.findItems(target)] : [];
  builder.it = target;
  return items.length ? new Set(items.map(({ id }) => id)) : undefined;
}

/** Adding something, or asking, touches nothing that is already there. */
const TOUCHES_NOTHING =
  /^(inspect|export|generate|film|publish)\.|\.(add|text|overlay|cutaway|marker|chapters|addTrack|captions|shorts)$/;

export const prohibitChanging = (words: string, target: Reference, builder: PlanBuilder): Prohibition => ({
  words,
  forbids: ({ tool }) => !TOUCHES_NOTHING.test(tool),
  ids: protect(target, builder),
});

/** The tools whose work another tool includes, each with the input field that turns it off, if there is one. */
const ALSO_DOES: Record<string, Record<string, string>> = {
  'film.produce': {
    'generate.music': 'music',
    'generate.voice': 'narration',
    'footage.captions': 'captions',
    'timeline.text': '',
    'timeline.overlay': '',
    'timeline.transition': '',
  },
  'footage.shorts': { 'footage.captions': 'captions', 'timeline.text': 'hook', 'timeline.resize': '' },
  'footage.reframe': { 'timeline.resize': '' },
  'generate.image': { 'timeline.text': '' },
  'generate.video': { 'timeline.text': '' },
};

export function prohibitionsOn(
  words: string,
  { tool: prohibited, outcome }: Interpretation,
  builder: PlanBuilder,
): Prohibition[] {
  if (/\banything else$/i.test(words)) return [];
  const [forbidden] = Array.isArray(outcome) ? outcome : [];
  const field = (call: Call | undefined, name: string) => (call?.input as Record<string, unknown> | undefined)?.[name];
  // "Don't make it vertical" leaves square open.
  const differs = (call: Call) =>
    ['aspect', 'fps', 'format'].some(
      (name) => field(call, name) && field(forbidden, name) && field(call, name) !== field(forbidden, name),
    );
  // "Don't cut anything" rules out trimming too.
  const broad = /\b(cut|remov|los|trim)\w* anything\b/i.test(words);
  const forbids = (call: Call) => {
    const off = ALSO_DOES[call.tool]?.[prohibited];
    if (off !== undefined) return field(call, off) !== false && !differs(call);
    return (call.tool === prohibited && !differs(call)) || (broad && TOOLS.get(call.tool)?.risk === 'removes');
  };
  return [{ words, forbids, ids: protect(forbidden && targetOf(forbidden), builder) }];
}
