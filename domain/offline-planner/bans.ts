import type { Reference } from '../planning/references.ts';
import { TOOLS } from '../tools/table.ts';
import type { Clause, Meaning } from './clause.ts';
import { type Draft, targetOf } from './draft.ts';
import { asOrder } from './paraphrases.ts';
import { type Call, phrase } from './phrase.ts';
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

const HANDS_OFF = phrase(
  `(leave|keep) ${SPARED} [${AS_IT_IS}|in|on|in there]|((dont|do not|never) (touch|change|alter|mess with)|
    without (touching|changing)) ${SPARED}|not [on|for|to|in|from] ${SPARED}|nothing else|
    ${SPARED} ((can|should|must) stay|stays|stay|(is|are|'s) fine) [${AS_IT_IS}]`,
  ({ target }) => target ?? null,
);

/** The items that a clause says to leave alone; null for everything that is not named elsewhere. */
export const sparedBy = (clause: Clause): Reference | null | undefined =>
  /\b(only|just)\b/.test(clause.said) ? undefined : clause.as(HANDS_OFF);

export const isNegated = (clause: Clause): boolean => NEGATION.test(clause.said);

const ANYTHING = phrase(`${REMOVE} anything [else|out]`, () => true);

/** Each gives the order that is forbidden. */
const BANS = [
  phrase('(no need for|(dont|do not) bother with) [any] {what:rest}', ({ what }) => `add ${what}`),
  phrase('no {what:rest}', ({ what = '' }) => `add ${what.replace(/ (needed|necessary|required)$/i, '')}`),
  phrase(
    `(keep|leave) (the (audio|sound) [(on|of|in) {thing:thing}]|{thing:thing} ['s] (audio|sound)) [on|in|as [it] is|
      alone]`,
    ({ thing = 'everything' }) => `mute ${thing}`,
  ),
  // With none there to remove, it asks that none be added.
  phrase('(i|we) (dont|do not) (want|need) [any] {target:items}', ({ target }, { peek, words }) =>
    target?.by === 'all' && peek(target).length === 0 ? words.replace(/^.*? (want|need)( any)?/i, 'add') : undefined,
  ),
  phrase('not {how:rest}', ({ how }) => `make it ${how}`),
  phrase('(leave|keep) [all] the (pauses|silences) [in|alone|as they are]', () => 'cut the pauses'),
  phrase(
    '(keep|leave) the [clip] order [alone|the same|as [it] is]|(dont|do not|without) (change|changing) the order',
    () => 'reverse the order',
  ),
];

/** What a clause forbids, read as if it were an order. */
export function banIn(clause: Clause): Meaning | undefined {
  // "No sound on the intro" is an order.
  if (/^no (?!need)/.test(clause.said) && !isNegated(clause) && clause.meaning()) return undefined;
  const [negation] = NEGATION.exec(clause.said) ?? [];
  const rest = negation && clause.after(negation.split(' ').length).words;
  const negated = !rest
    ? []
    : /^(without|instead|rather)/.test(negation ?? '')
      ? [...asOrder(rest), `add ${rest}`]
      : [rest];
  if (negated.some((order) => clause.reworded(order).as(ANYTHING)))
    return { tool: 'timeline.delete', outcome: [], doubt: 0, fixes: [] };
  const orders = [
    ...BANS.flatMap((ban) =>
      clause.readings(ban).flatMap(({ value, hearing: context }) => ban.read(value, context) ?? []),
    ),
    ...negated.map((order) =>
      order
        .replace(/ (just )?yet$/i, '')
        .replace(/\banything( else)?$/i, 'everything')
        .replace(/\bany /i, ''),
    ),
  ];
  return orders.map((order) => clause.reworded(order).meaning()).find(Boolean);
}

/** Something that the request says not to do: with these calls, and to these items or else to any. */
export interface Ban {
  words: string;
  forbids(call: Call): boolean;
  ids?: Set<string>;
}

/** The items that a ban protects, which are also what "it" means next. */
function protect(target: Reference | undefined, draft: Draft): Set<string> | undefined {
  const items = target ? [...draft.peek(target, draft.context.timeline), ...draft.peek(target)] : [];
  draft.it = target;
  return items.length ? new Set(items.map(({ id }) => id)) : undefined;
}

/** Adding something, or asking, touches nothing that is already there. */
const TOUCHES_NOTHING =
  /^(inspect|export|generate|film|publish)\.|\.(add|text|overlay|marker|addTrack|captions|shorts)$/;

export const banOnChanging = (words: string, target: Reference, draft: Draft): Ban => ({
  words,
  forbids: ({ tool }) => !TOUCHES_NOTHING.test(tool),
  ids: protect(target, draft),
});

/** What a tool may do on the way, and the input that turns each off. */
const ALSO_DOES: Record<string, Record<string, string>> = {
  'film.produce': {
    'generate.music': 'music',
    'generate.voice': 'narration',
    'footage.captions': 'captions',
    'timeline.text': '',
    'timeline.overlay': '',
    'timeline.transition': '',
  },
  'footage.shorts': { 'footage.captions': 'captions', 'timeline.resize': '' },
  'footage.reframe': { 'timeline.resize': '' },
  'generate.image': { 'timeline.text': '' },
  'generate.video': { 'timeline.text': '' },
};

export function banOn(words: string, { tool: banned, outcome }: Meaning, draft: Draft): Ban[] {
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
    const off = ALSO_DOES[call.tool]?.[banned];
    if (off !== undefined) return field(call, off) !== false && !differs(call);
    return (call.tool === banned && !differs(call)) || (broad && TOOLS.get(call.tool)?.risk === 'removes');
  };
  return [{ words, forbids, ids: protect(forbidden && targetOf(forbidden), draft) }];
}
