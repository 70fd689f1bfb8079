import type { Reference } from '../planning/references.ts';
import type { Clause } from './clause.ts';
import { phrase } from './phrase.ts';
import { NOISE, PLATFORM, REMOVE } from './vocabulary.ts';

/** Clauses that comment on the video, as a reason for an instruction beside them, and ask for nothing themselves. */

const VERY = `[a bit|a little|a tad|a little bit|kind of|kinda|really|so|very|way|far|much|pretty|too|super|quite|
  totally|a touch|all|still|rather]*`;
const IS = "(is|'s|are|looks|look|sounds|sound|feels|feel|seems|gets|came out|(goes on|runs|drags on) [for])";
const SUBJECT = `({target:scope}|they|the (audio|sound|volume|levels|audio levels|colours|colors|pacing|pace|lighting|
  picture|ending) [(on|in|of) {target:items}]|{target:items} ['s] (audio|sound|colours|colors|lighting))`;
const FAULT = `({quality:mood}|long|slow|out of focus|no good|a mess|a distraction|not needed|
  not (great|good|working|necessary|loud enough|bright enough)|over the place|hard to (hear|read|see|follow|make out)|
  washed out|blown out|in the way|on the (long|dark|slow|quiet|loud) side|(drowning out|overpowering|competing with|
  louder than|quieter than) ({:scope}|the (voice|voices|speech|speaker|dialogue|talking)|me|my voice)|
  drowning (me|us|everything|{:item}) out)`;
const COMPARED = `[(compared (to|with)|next to) ({:items}|the (rest|others|other clips))|to (me|hear|see|read)|
  for my (taste|liking)|right now|at the moment|on {target:items}]`;
const DOES_NOT_FIT = `(isnt|is not|'s not|doesnt|does not) [really|quite] (fit|work|working|belong|needed|necessary|help|
  helping|(add|adding|do|doing) (anything|much)|(feel|look|sound) right) [here|anymore|yet|for me]*`;

const COMPLAINT = phrase(
  `[because|since|as|cause] (${SUBJECT} (${IS} ${VERY} ${FAULT} ${COMPARED}|(drags|sucks) [on] ${VERY}|adds nothing|
    ${DOES_NOT_FIT})|theyre ${VERY} ${FAULT}|(i|we|you) ((dont|do not) [really] (need|want|like|love)|hate|
    (can barely|can hardly|cant|cannot) [really] (hear|read|see|make out)) {target:scope} [anymore|at all|very well]|
    (im|i am|were) not (a fan of|keen on|feeling|loving|happy with|sure about|sold on) {target:scope}|
    i (dont|do not) think (we need {target:scope}|{target:scope} ((is adding|adds) (anything|much)|works|fits|belongs|
    is (needed|necessary|working))))`,
  // One describing word is commentary. More might be an instruction, and some single words retract one.
  ({ target, quality = '' }) =>
    /\s|^(fine|ok|okay|good|great|perfect|needed|important|optional|unchanged|muted|gone|next|vertical|square)$/i.test(
      quality,
    )
      ? undefined
      : (target ?? null),
);

const THE_PIECE = '[(in|on|during|through|throughout) ({:scope}|here)]';
const PAUSES = '(pauses|silences|silence|gaps|dead (air|space))';
const MANY = `[a lot of|lots of|loads of|so many|too many|so much|too much|way too (many|much)|a few|a bunch of|some|
  a bit of|a|an|this] [long|awkward|annoying|loud|weird|constant|faint|low]*`;

const BACKGROUND = phrase(
  `(this|it|this one) (is|'s) ((going|headed) (on|to|up on|out on)|[meant] for) ${PLATFORM}|
    (im|were|i am|we are|ill be|well be) (posting|putting|uploading|sharing) (this|it) (to|on) ${PLATFORM}|
    [most|a lot of|lots of|many|some] [of] [our|my|the] (people|viewers|folks|followers|audience|everyone)
    [will|are going to|will be] (watch|watches|watching|see) [this|it|these]
    (on (their phones|a phone|phones|mobile|mute)|(without|with no) (sound|audio)|with the sound off|muted)|
    the (clips|levels) are [all] [at] (different volumes|uneven)|(it|the video|the ending|the start) [currently]
    (ends|starts|is|'s|feels|stops) ${VERY} (abruptly|abrupt|suddenly|sudden)|
    [because|since] i (had a (coughing fit|cough)|coughed|sneezed|messed up|stumbled|fluffed (a|my) line|
    lost my train of thought|(go|went) off topic|(was|am) setting up) [there]|i [tend to] (stop|pause|hesitate)
    [to think] [a lot|too much|constantly] ${THE_PIECE}`,
  () => true,
);

const NOISE_IN = `(there (is|'s)|(i|you) can hear) ${MANY} [{:mood}] ${NOISE} [in the background]
  [(in|on|of|during|behind|under|throughout) ({target:scope} ['s] [audio]|(my|the) (voice|audio|sound|mic|speech))]|
  {target:items} ['s] [audio] has [got] ${MANY} [{:mood}] ${NOISE} [in the background|in it|on it]`;
const NOISY = phrase(NOISE_IN, ({ target }) => target ?? null);
const REMEDY = phrase(
  `${REMOVE} (it|that|them|those) [all] [out]|(clean|fix|sort|filter) (it|that) [up|out]|
    (take|get) (it|that|them|those) [all] out|reduce (it|that)|do something about (it|that)`,
  () => true,
);

const TOO_MANY_PAUSES = phrase(
  `(there (is|'s|are)|lots of|loads of|too (many|much)) ${MANY} ${PAUSES}
    [(in|on|during|through|throughout) ({thing:thing}|here)]`,
  ({ thing = 'it' }) => thing,
);

/** Anything may be said of an item, so long as it reads like no instruction and the next clause acts on that item. */
const COMMENT = phrase(
  `{target:items} (is|'s|has|looks|sounds|feels|goes|runs|disappears|appears|comes|starts|ends|flashes|seems) {:words}|
    i [really] (love|like) {target:items}`,
  ({ target }, { words }) =>
    /\b(should|needs?|must|to (be|go)|supposed|meant|better)\b/i.test(words) ? undefined : target,
);

export interface Commentary {
  /** What "it" means in the next clause, if the commentary names something. */
  target: Reference | null;
  /** It may be about something in the item, so "get rid of it" is no reason to delete the item. */
  aboutPart?: boolean;
  /** The instruction that a following "get rid of it" stands for. */
  remedy?: string;
  /** Set if no phrase matched. It is then accepted only beside an instruction that it explains. */
  reason?: Reason;
}

const PRONOUN = /\b(it|them|its|that)\b/;

/** `next` is the words that follow the clause. */
export function parseCommentary(clause: Clause, next: string, afterInstruction: boolean): Commentary | undefined {
  const [noisy, pausing] = [clause.parse(NOISY), clause.parse(TOO_MANY_PAUSES)];
  if (noisy !== undefined && next) return { target: noisy, aboutPart: true, remedy: 'denoise it' };
  if (pausing && next) return { target: null, aboutPart: true, remedy: `cut the pauses in ${pausing}` };
  if (clause.parse(BACKGROUND)) return { target: null };

  const complaint = clause.parse(COMPLAINT);
  if (complaint === undefined) {
    const comment =
      /\bit\b/.test(next) && !/^(it|this|that)\b/.test(clause.normalised) && !clause.interpret()
        ? clause.parse(COMMENT)
        : undefined;
    return comment && { target: comment, aboutPart: true };
  }
  const vague = /^(because |since |as |cause )?(it|its|they|theyre|that|this|(i|we|you) .* (it|them))\b/.test(
    clause.normalised,
  );
  if (afterInstruction && (vague || /^(because|since|cause)\b/.test(clause.normalised))) return { target: null };
  const aboutPart = /\b(audio|sound|volume|levels|colou?rs|lighting|pacing|pace|picture|ending)\b/.test(
    clause.normalised,
  );
  if (PRONOUN.test(next)) return { target: complaint, aboutPart };
  return next && (vague || complaint === null) && !clause.interpret() ? { target: null } : undefined;
}

export const asksForRemedy = (clause: Clause): boolean => Boolean(clause.parse(REMEDY));

export interface Reason {
  /** The items that it names. */
  about?: Reference;
  /** "So" or "because" links it to its instruction. */
  linked: boolean;
  normalised: string;
}
