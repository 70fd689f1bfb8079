import { isVerb } from './free-text.ts';
import { phrase } from './phrase.ts';
import { REMOVE, WANT } from './vocabulary.ts';

/**
 * Wishes, passives and fragments, reworded as instructions: "I want the intro muted" is "mute the intro". A paraphrase
 * only rewords. What it gives must still fit a tool's phrase in full.
 */

const IRREGULAR: Record<string, string> = {
  gone: 'delete',
  out: 'delete',
  sped: 'speed',
  taken: 'take',
  brought: 'bring',
  made: 'make',
  shown: 'show',
};

/** The verbs that a word may be a form of: "trimmed" and "fading" give "trim" and "fade" among others. */
function verbsBehind(word: string): string[] {
  const stem = word.replace(/(ed|ing)$/, '');
  const forms = stem === word ? [word, word.replace(/s$/, '')] : [stem, `${stem}e`, stem.slice(0, -1)];
  return IRREGULAR[word]
    ? [IRREGULAR[word]]
    : forms.filter(
        (form) =>
          isVerb(form) ||
          /^(start|end|stop|swap|dip|drop|pop|bounce|pulse|warm|cool|silence|subtitle|tighten)$/.test(form),
      );
}

function split(words: string): [string, string] {
  const [, first = '', rest = ''] = /^(\S+) ?(.*)$/s.exec(words) ?? [];
  return [first.toLowerCase(), rest];
}

/** Instructions that would make `state` true of `thing`. */
function toMake(thing = '', given = ''): string[] {
  const state = given.replace(/^(?:only|just|really|all) (?=be |last )/i, '').replace(/^(?:be|is|'s|are) /i, '');
  const [first, rest] = split(state);
  if (first === 'out' && rest) return [];
  const placed = /^(comes?|go(es)?|plays?|appears?|shows?)$/.test(first)
    ? [`move ${thing} ${rest.replace(/^(up|in) (?=at)/, '')}`]
    : [];
  const acted = verbsBehind(first).map((verb) => `${verb} ${thing} ${rest}`);
  const plain = `${first.replace(/(?<=^(say|read|last|run|play|stay))s$/, '')} ${rest}`;
  return [...acted, ...placed, `make ${thing} ${plain}`, `put ${thing} ${state}`, `turn ${thing} ${state}`];
}

/** "Muting the intro" gives "mute the intro", among other candidates. */
export function toImperatives(words = ''): string[] {
  const [first, rest] = split(words);
  return first.endsWith('ing') ? verbsBehind(first).map((verb) => `${verb} ${rest}`) : [];
}

/** Before any quoted text. */
const IT = /(?<=^[^"'“‘]*)\bit\b/i;
const WISH = `(${WANT}|(id|wed) prefer|get|have)` as const;
const MUST = "(should|needs to|need to|has to|have to|must|ought to|could|can|'s (gotta|got to)|has got to|gotta)";

export const PARAPHRASES = [
  phrase(`${WISH} {thing:thing} [to] {state:rest}`, ({ thing, state }) => toMake(thing, state)),
  phrase(`{thing:thing} ${MUST} {state:rest}|(can|could) {thing:thing} {state:rest}`, ({ thing, state }) =>
    toMake(thing, state),
  ),
  phrase(
    '(make sure|ensure|make it so|(reorder|rearrange) [{:scope}|things] so) [that] {thing:thing} {state:rest}',
    ({ thing, state }) => toMake(thing, state),
  ),
  phrase(
    '(trim|cut|shorten|edit|adjust|change|move|shift) {thing:thing} [down] so [that] it {state:rest}',
    ({ thing, state }, { words }) =>
      toMake(thing, state).filter(
        (instruction) =>
          /^(move|shift|change|adjust|edit)/i.test(words) ||
          /^start .* in$/.test(instruction) ||
          !/^(move|put|start)/.test(instruction),
      ),
  ),
  phrase('(trim|cut|shorten) {thing:thing} [down] so [that] only {part:rest}', ({ thing, part = '' }) => [
    `keep only ${part.replace(/ (are|is) left$| remains?$/i, '')} of ${thing}`,
  ]),
  phrase('(id|i would) rather {thing:thing} (said|read) {text:rest}', ({ thing, text }) => [
    `make ${thing} say ${text}`,
  ]),
  phrase('(make|let) {thing:thing} {state:rest}', ({ thing, state = '' }) =>
    /^(appear|show|start|come|end|stop|dip|duck|drop)\b/i.test(state) ? toMake(thing, state) : [],
  ),
  phrase(
    '({thing:thing} (needs|need|could use|could do with|should have)|give {thing:thing}) {what:rest}',
    ({ thing, what = '' }) => {
      const [first, rest] = split(what.replace(/^(some|a) (?=\w+ing\b)/i, ''));
      const acted = first.endsWith('ing') ? verbsBehind(first).map((verb) => `${verb} ${thing} ${rest}`) : [];
      return [...acted, `add ${what} to ${thing}`];
    },
  ),
  phrase('(mind|do you mind|try|how about|what about|start by|finish by) {what:rest}', ({ what }) => [
    ...toImperatives(what),
    `add ${what}`,
  ]),
  phrase('(tighten [up]|clean up|shorten|improve|fix) {thing:thing} [up] by {how:rest}', ({ thing, how }) =>
    toImperatives(how).map((instruction) => `${instruction} from ${thing}`),
  ),
  phrase('(do|go with|go for|run|try it [in]|see (it|how it looks) [in]) {what:rest}', ({ what = '' }) =>
    /^(i|we|you|not)\b/i.test(what) ? [] : [`add ${what}`, `make it ${what}`],
  ),
  phrase('(take|grab|select) {thing:thing} (and|then|and then) {what:rest}', ({ thing = '', what = '' }) =>
    IT.test(what) ? [what.replace(IT, () => thing)] : [],
  ),
  phrase('(for|on|in|as for|with) {thing:thing} {what:rest}', ({ thing = '', what = '' }) => {
    const quality = /\bthe (volume|sound|audio|speed|contrast|brightness|saturation|colou?rs)\b/i;
    if (IT.test(what)) return [what.replace(IT, () => thing)];
    return quality.test(what)
      ? [what.replace(quality, (found) => `${found} of ${thing}`)]
      : [`${what} on ${thing}`, `${what} of ${thing}`];
  }),
  // "The first 10 seconds are just me setting up, cut them."
  phrase(
    `{span:stretch} (is|are|'s) {:words} [so] [can you|could you] ${REMOVE} (them|it|that|those) [part|bit] [off|out]`,
    ({ span }) => [`cut ${span}`],
  ),
  phrase(
    `(nothing happens|i (mess up|messed up|stumble|ramble|cough|go off topic)|there 's a (mistake|cough|glitch))
      [in|during|for] {span:stretch} [so] [can you|could you] ${REMOVE} (them|it|that|those) [part|bit] [off|out]`,
    ({ span }) => [`cut ${span}`],
  ),
  phrase(
    `the (cut|jump|change) ((from|between) {one:thing} (to|into|and) {other:thing}) (is|'s|feels|looks) {:words} [so]
      [can you|could you] {what:rest}`,
    ({ one, other, what = '' }) =>
      /\b(there|it)\b/i.test(what) ? [`${what.replace(/ (in )?there\b/i, '')} between ${one} and ${other}`] : [],
  ),
  phrase(
    'for (the|a|an|my|our) (instagram|insta|tiktok|youtube|reels|linkedin|social) (version|cut|post) {what:rest}',
    ({ what = '' }) => [what],
  ),
  phrase(
    "the (cut|jump|change) (into|to) {thing:thing} (is|'s|feels|looks) {:words} [so] [can you|could you] {what:rest}",
    ({ thing, what = '' }) => (/ there$/i.test(what) ? [`${what.replace(/ (in )?there$/i, '')} into ${thing}`] : []),
  ),
  phrase('remind me {what:rest}', ({ what }) => [`tell me ${what}`]),
  phrase('animate {thing:thing} so [that] it {state:rest}', ({ thing, state }) => toMake(thing, state)),
  // A wish with no direction becomes a question.
  phrase(
    `(change|adjust|tweak|fix|edit|sort out|work on|redo|do something (about|with|to)) {thing:thing} [a bit|a little]|
      make {thing:thing} [look|sound|feel] [a bit|a little] (better|nicer|different|more (interesting|exciting|fun))|
      {thing:thing} (needs [some] work|(isnt|is not|doesnt) [quite] [feel|look|sound] right|(feels|looks|sounds|is|'s) [a bit] off)`,
    ({ thing }) => [`improve ${thing}`],
  ),
  // Fragments: "music at 30%", "a fade at the end".
  phrase('{thing:thing} {state:rest}', ({ thing = '', state = '' }) =>
    /^('s|is|are|was|has|starts|ends|fades|comes|goes|plays|says|lasts)\b/i.test(state) ||
    /^(it|this|that)$/i.test(thing)
      ? []
      : toMake(thing, state),
  ),
  phrase('{what:rest}', ({ what = '' }) => {
    const [, before, every, between, exception] =
      /^(.*?)\b(everything|(?:all|every) (?:of )?(?:the )?clips?) (.+?),? ((?:except|apart from|but not|other than) .+)$/is.exec(
        what,
      ) ?? [];
    if (exception) return [`${before}${every} ${exception} ${between}`];
    return isVerb(split(what)[0]) || !/^\w\S* ./.test(what) || /^(the|my|our|this|that) /i.test(what)
      ? []
      : [`add ${what}`];
  }),
];
