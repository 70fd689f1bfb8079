import type { Reference } from '../plan/references.ts';
import { Clause, type Meaning } from './clause.ts';
import { isVerb } from './free-text.ts';
import { asOrder } from './paraphrases.ts';
import { type Hearing, phrase } from './phrase.ts';
import { type Token, tokenise } from './tokens.ts';
import { PLATFORM, REMOVE } from './vocabulary.ts';

/** The words between two joints, such as "and" or a comma. Several pieces may make up one clause. */
interface Piece {
  joint: Token[];
  tokens: Token[];
}

/** What a stretch of the request turned out to be. */
export type Utterance = { words: string } /** It `continues` a sentence whose last clause was an order too. */ & (
  | { is: 'order'; meaning: Meaning; continues: boolean }
  /** "Don't mute it": what must not be done. */
  | { is: 'ban'; meaning: Meaning }
  /** "Leave the first clip alone". Null is everything else. */
  | { is: 'hands off'; target: Reference | null }
  /** "The intro is too long", beside a clause that says what to do about "it". */
  | { is: 'aside'; target: Reference | null }
  | { is: 'unread' }
);

const STOPS = /^[.;!?\n]$/;
const JOINTS = /^(,|and|then|but|plus|so|because|since|&|\+|—|–)$/;
const MOST_PIECES_IN_A_CLAUSE = 8;

const NEGATION =
  /^(dont|do not|never|(i|we) (dont|do not) want (you )?to|no need to|(there 's no|you dont) need to|whatever you do dont|(be sure|make sure|try) not to|make sure you dont)\b/;
const HANDS_OFF = phrase(
  `(leave|keep) ({target:items}|(everything else|the rest|the others) #rest=yes) (alone|untouched|unchanged|intact|as [it] is|as they are|the same|where it is|the way it is|be)|(dont|do not|never) (touch|change|alter|mess with) ({target:items}|(anything else|the rest|the others) #rest=yes)|keep (everything else|the rest) #rest=yes|(keep|leave|not|without (touching|changing)) {target:items}|(not|nothing) (the (others|rest)|else)|(leave|keep) {target:items} (in|on|in there)|{target:items} ((can|should|must) stay [as [it] is]|stays [as [it] is]|(is|are|'s) fine [as [it] is])|(the rest|everything else) (is fine|stays|can stay)|(dont|do not) change anything else`,
  ({ target }) => target ?? null,
);
const BAN_ON_REMOVING = phrase(`${REMOVE} anything [else]`, () => true);
const VERY = '[a bit|a little|kind of|kinda|really|so|very|way|far|much|pretty|too|super|quite|totally|a touch|all]*';
const COMPLAINT = phrase(
  `[because|since|as|cause] (({target:scope}|they|the (audio|sound|levels|audio levels|colours|colors) [(on|in|of) {target:items}]) ((is|'s|are|looks|look|sounds|feels|seems|(goes on|runs) [for]) ${VERY} ({quality:mood}|long|slow|out of focus|no good|a mess|not needed|over the place|hard to (hear|read|see)|washed out|drowning out ({:scope}|the (voice|speech|speaker|dialogue)))|(drags|sucks) [on] [a bit|a little]|(is|'s) drowning (me|us|everything) out|adds nothing|doesnt (fit|work|add (anything|much)))|theyre ${VERY} {quality:mood}|(i|we) ((dont|do not) [really] (need|want|like)|hate|(can barely|can hardly|cant|cannot) (hear|read|see)) {target:scope} [anymore])`,
  // One describing word is a remark. More might be an instruction, and some single words take the order back.
  ({ target, quality = '' }) =>
    /\s|^(fine|ok|okay|good|great|perfect|needed|important|optional|unchanged|muted|gone|next|vertical|square)$/i.test(
      quality,
    )
      ? undefined
      : (target ?? null),
);
const SETTING = phrase(
  `(this|it|this one) (is|'s) (going (on|to|up on)|for) ${PLATFORM}|(im|were|i am|we are) (posting|putting|uploading) (this|it) (to|on) ${PLATFORM}|the (clips|levels) are [all] [at] (different volumes|uneven)|(it|the video|the ending) (ends|starts|is|'s|feels|stops) [a bit|too|so|really|kind of]* (abruptly|abrupt|suddenly|sudden)`,
  () => true,
);
/** What must not be done, from a clause that does not start with "don't". */
const BANS = [
  phrase('no {what:rest}', ({ what }) => `add ${what}`),
  phrase('not {how:rest}', ({ how }) => `make it ${how}`),
  phrase('(leave|keep) [all] the (pauses|silences) [in|alone|as they are]', () => 'cut the pauses'),
  phrase('(keep|leave) the [clip] order [alone|the same|as [it] is]', () => 'reverse the order'),
];
const THINGS = phrase('{target:items}', () => true);

const wordsOf = (tokens: Token[]) => tokens.map(({ word, quoted }) => (quoted ? '"' : word)).join(' ');

function sentencesOf(tokens: Token[]): Piece[][] {
  const sentences: Piece[][] = [[]];
  let joint: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const word = token.quoted ? '' : token.word;
    const sentence = sentences.at(-1) as Piece[];
    const listMark = /^\d+$/.test(word) && sentence.length === 0 && /^[.)]$/.test(tokens[index + 1]?.word ?? '');
    const dash = word === '-' && !/\d/.test(tokens[index + 1]?.word ?? '');
    if (STOPS.test(word)) {
      sentences.push([]);
      joint = [];
    } else if (listMark || (word === ')' && sentence.length === 0)) continue;
    else if (JOINTS.test(word) || dash) joint.push(token);
    else if (joint.length === 0 && sentence.length > 0 && word !== 'without') sentence.at(-1)?.tokens.push(token);
    else {
      sentence.push({ joint, tokens: [token] });
      joint = [];
    }
  }
  return sentences.filter((sentence) => sentence.length > 0);
}

const joined = (pieces: Piece[]) =>
  pieces.flatMap(({ joint, tokens }, index) => (index ? [...joint, ...tokens] : tokens));

/** Reads a request clause by clause. `hear` is called afresh for each, since each changes what "it" means. */
export function* utterancesIn(text: string, hear: () => Hearing): Generator<Utterance> {
  const sentences = sentencesOf(tokenise(text));
  let spoken = false;
  for (const [index, sentence] of sentences.entries()) {
    let previous: { body: Token[]; utterance: Utterance } | undefined;
    for (let at = 0; at < sentence.length; ) {
      const hearing = hear();
      const clause = (tokens: Token[]) => new Clause(text, tokens, hearing);
      const rest = sentence.slice(at, at + MOST_PIECES_IN_A_CLAUSE);
      if (clause(joined(rest.slice(0, 1))).isPoliteness) {
        at++;
        continue;
      }
      const next = sentence[at + 1] ?? sentences[index + 1]?.[0];
      const { used, read, utterance } = firstClause(rest, {
        clause,
        previous,
        spoken,
        next,
        first: hearing.step === 1,
      });
      yield utterance;
      previous = { body: read.body, utterance };
      spoken = true;
      at += used;
    }
  }
}

interface Around {
  clause(tokens: Token[]): Clause;
  /** The clause before, in the same sentence. */
  previous?: { body: Token[]; utterance: Utterance };
  spoken: boolean;
  /** No order has come before it. */
  first: boolean;
  next?: Piece;
}

/** The longest run of pieces that reads as one clause, so that "black and white" stays whole. */
function firstClause(pieces: Piece[], around: Around): { used: number; read: Clause; utterance: Utterance } {
  const joint = wordsOf(pieces[0]?.joint ?? []);
  for (let used = pieces.length; used > 0; used--) {
    const some = pieces.slice(0, used);
    if (some.slice(1).some((piece) => /then/.test(wordsOf(piece.joint)))) continue;
    const found = understand(around.clause(joined(some)), joint, used === 1 ? pieces[1] : undefined, around);
    if (found) return { used, ...found };
  }
  const read = around.clause(joined(pieces.slice(0, 1)));
  return { used: 1, read, utterance: { is: 'unread', words: read.words } };
}

function understand(
  given: Clause,
  joint: string,
  following: Piece | undefined,
  around: Around,
): { read: Clause; utterance: Utterance } | undefined {
  const { clause, previous, spoken, next } = around;
  const { words, body } = given;
  const said = wordsOf(body);

  const complaint = given.as(COMPLAINT);
  const aboutLast =
    spoken && /^(because |since |as |cause )?(it|its|they|theyre|that|this|(i|we) .* (it|them))\b/.test(said);
  if (complaint !== undefined && (aboutLast || /\b(it|them|its)\b/.test(wordsOf(next?.tokens ?? [])))) {
    return { read: given, utterance: { is: 'aside', words, target: aboutLast ? null : complaint } };
  }
  if (given.as(SETTING)) return { read: given, utterance: { is: 'aside', words, target: null } };
  const spared = given.as(HANDS_OFF);
  if (spared !== undefined && !/\bonly\b/.test(said))
    return { read: given, utterance: { is: 'hands off', words, target: spared } };

  const ban = banIn(given, around);
  if (ban) return { read: given, utterance: { is: 'ban', words, meaning: ban } };
  if (NEGATION.test(said) || said.startsWith('without')) return undefined;
  // In "don't mute it and delete it", nobody can say how far the "don't" reaches.
  const afterBan = previous?.utterance.is === 'ban' || previous?.utterance.is === 'hands off';
  if (previous?.utterance.is === 'ban' && joint === 'and') return undefined;

  // "Instead" takes back an earlier order, which is only safe to ignore when there was none.
  const bare =
    afterBan || around.first
      ? given.tokens.filter(
          ({ word, quoted }) =>
            quoted ||
            !(
              word === 'instead' ||
              word === 'actually' ||
              (afterBan && /^(only|do)$/.test(word) && given.tokens[0]?.word === word)
            ),
        )
      : given.tokens;
  const plain = bare.length < given.tokens.length ? clause(bare) : given;
  const verbless =
    !isVerb(body[0]?.word ?? '') && previous?.utterance.is === 'order' && /^(,|and|, and|&|plus)$/.test(joint);
  const attempts = [
    ...withSharedObject(plain, following, around),
    ...(verbless ? withSharedVerb(plain, joint, previous.body, around) : [plain]),
    ...withOpeningMoved(plain, around),
  ];
  for (const read of attempts) {
    const meaning = read.meaning();
    if (meaning)
      return {
        read,
        utterance: { is: 'order', words: read.words, meaning, continues: previous?.utterance.is === 'order' },
      };
  }
  return undefined;
}

function banIn(given: Clause, { clause }: Around): Meaning | undefined {
  const said = wordsOf(given.body);
  const reworded = (orders: (string | undefined)[]) =>
    orders.map((order) => (order ? given.reworded(order).meaning() : undefined)).find(Boolean);
  const [negation] = NEGATION.exec(said) ?? /^without/.exec(said) ?? [];
  if (/^(dont|do not|without) chang\w+ the order$/.test(said)) return reworded(['reverse the order']);
  // "No sound on the intro" is an order.
  if (!negation) return /^no\b/.test(said) && given.meaning() ? undefined : reworded(BANS.map((ban) => given.as(ban)));
  const rest = clause(given.body.slice(negation.split(' ').length));
  const orders = negation === 'without' ? [...asOrder(rest.words), `add ${rest.words}`] : [rest.words];
  if (orders.some((order) => given.reworded(order).as(BAN_ON_REMOVING)))
    return { tool: 'timeline.delete', outcome: [], doubt: 0, fixes: [] };
  return reworded([
    ...orders.map((order) => order.replace(/\banything( else)?$/i, 'everything').replace(/\bany /i, '')),
  ]);
}

/** "Normalise and denoise the first clip": the first verb takes the second's object. */
function withSharedObject(given: Clause, following: Piece | undefined, { clause }: Around): Clause[] {
  if (!following || !/^\w+( (up|down|in|out))?$/.test(wordsOf(given.body)) || wordsOf(following.joint) !== 'and')
    return [];
  const { tokens } = following;
  // A fade stands well enough alone, and nobody adjusts a clip in order to delete it.
  if (
    (given.body[0]?.word === 'fade') !== (tokens[0]?.word === 'fade') ||
    /^(delete|remove|drop|lose|cut|get|add|put|export)$/.test(tokens[0]?.word ?? '')
  )
    return [];
  const objects = [1, 2].flatMap((from) => tokens.slice(from).map((_, cut) => tokens.slice(from, tokens.length - cut)));
  const object = objects.find((some) => clause(some).as(THINGS));
  return object && isVerb(given.body[0]?.word ?? '') ? [clause([...given.body, ...object])] : [];
}

/** "Add a title and some music": the second part takes the first's verb. */
function withSharedVerb(given: Clause, joint: string, before: Token[], { clause }: Around): Clause[] {
  const adding = /^(add|make|create|generate|give|put|set|turn|insert|i|id|we)$/.test(before[0]?.word ?? '');
  // After a comma, "the long one" may only describe what came before.
  if (joint === ',' && !adding && clause(given.tokens).as(THINGS)) return [];
  const shared = [1, 2, 3, 4]
    .filter((length) => length < before.length)
    .map((length) => clause([...before.slice(0, length), ...given.body]));
  if (adding) return [...shared, given];
  // Alone, "captions" asks for them; after "remove the title and", it does not.
  const startsWithVerb = !/^(the|a|an|some|all|any|my|\d.*|captions?|subtitles?|subs|music|titles?)$/.test(
    given.body[0]?.word ?? '',
  );
  const isRemark = given.body.some(({ word }) => /^(is|are|should|needs)$/.test(word));
  if (joint === ',')
    return shared.some((each) => each.meaning()) && given.meaning() && !startsWithVerb ? [] : [given, ...shared];
  return startsWithVerb || isRemark ? [given, ...shared] : shared;
}

/** "At the end, add a title" is "add a title at the end". */
function withOpeningMoved({ body }: Clause, { clause }: Around): Clause[] {
  if (!/^(at|on|in|for|from|over|after|before|between|during)$/.test(body[0]?.word ?? '')) return [];
  const verb = body.findIndex(({ word, quoted }) => !quoted && isVerb(word));
  return verb < 2 ? [] : [clause([...body.slice(verb), ...body.slice(0, verb).filter(({ word }) => word !== ',')])];
}
