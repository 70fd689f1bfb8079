import { Refusal } from '../errors.ts';
import { VOICE_NOUN } from '../films/phrases.ts';
import { hashOf } from '../hash.ts';
import type { PlanningContext } from '../planning/context.ts';
import { quoted } from '../words.ts';
import { Clause, vocabulary } from './clause.ts';
import { type Call, phrase } from './phrase.ts';
import { parseContextFor, targetOf } from './plan-builder.ts';
import { type ParsedRequest, parseRequest } from './request.ts';
import { TokenMatcher } from './token-matcher.ts';
import { tokenise } from './tokens.ts';
import { REMOVE } from './vocabulary.ts';

type Clauses = ParsedRequest['clauses'];

const TOPICS: Record<string, RegExp> = {
  title: /\.text$|graphics/,
  text: /\.text$/,
  music: /\.music$/,
  voiceover: /\.voice$/,
  image: /\.image$/,
  captions: /\.captions$/,
  subtitles: /\.captions$/,
  fade: /\.fade$/,
  transitions: /\.transition$/,
  marker: /\.marker$/,
  export: /^export/,
};

const DROP = `(skip|forget [about]|without|no|leave out|never mind|${REMOVE})`;
const DROP_STEP = phrase(`${DROP} (step {n:count}|the {n:ordinal} step|the last step)`, ({ n }) => n ?? -1);
const DROP_TOPIC = phrase(
  `(${DROP}|(dont|do not) (add|make|include)) [the|a|any] (${Object.keys(TOPICS)
    .map((word) => `${word} #topic=${word}`)
    .join('|')})`,
  (fields) => (fields as { topic?: string }).topic,
);

/** Each gives the change to a film's input, and the words that ask for it. */
const FILM_CHANGES = [
  phrase('{aspect:aspect}', ({ aspect }, { words }) => ({ input: { aspect }, words: `in ${words}` })),
  phrase('{seconds:seconds} [long]', ({ seconds }, { words }) => ({ input: { seconds }, words: `lasting ${words}` })),
  phrase(`[with|in] [a|an] {voice:mood} ${VOICE_NOUN}`, ({ voice }) => ({
    input: { voice },
    words: `with a ${voice} voice`,
  })),
  phrase(
    `(${DROP}|(dont|do not) (add|include)) [the|any] ((narration|narrator|voiceover|voice over) #part=narration|
      music #part=music|(captions|subtitles) #part=captions)`,
    (fields) => {
      const { part } = fields as { part: string };
      return { input: { [part]: false }, words: `with no ${part}` };
    },
  ),
];

/** The "no" of "no, the first one" starts a correction. That of "no captions" is the point of the note. */
const INSTEAD = /^(?:no\b(?=\s*[,:–—-]| (?:the|make|use|i meant)\b)|actually\b|rather\b|[\s,])+|[\s,]+instead$/gi;
const ALSO = /^(?:also|and|plus|then)\b|\b(?:too|as well)$/i;
const LEAD_IN = /^(?:(?:make|keep) (?:it|that)|it should be|use|i meant|try|do)\s+/i;
const SWAPPABLE = ['seconds', 'percent', 'aspect', 'colour', 'text', 'items'];

const refusal = (note: string, problem: string) => new Refusal('bad_input', `The note ${quoted(note)} ${problem}`);

/** Rewrites a request by the notes on its card. Each sentence of the notes drops, changes or adds a clause. */
export function applyNotes(request: string, notes: string, context: PlanningContext): string {
  const tokens = tokenise(notes);
  const stops = tokens.filter(({ word, quoted: isQuoted }) => !isQuoted && /^[.;!\n]$/.test(word));
  const sentences = [0, ...stops.map(({ end }) => end)].map((start, index) =>
    notes.slice(start, stops[index]?.start).trim(),
  );
  return sentences.filter(Boolean).reduce((text, note) => {
    const { clauses, blockers, question } = parseRequest(text, context);
    if (blockers.length > 0 || question) return `${text}\n${note}`;
    return withNote(clauses, note, context).join('');
  }, request);
}

function withNote(clauses: Clauses, note: string, context: PlanningContext): string[] {
  const wordings = clauses.map(({ words, continues }) => (continues ? `, then ${words}` : `\n${words}`));
  const parseContext = parseContextFor(context);
  const plain = note.replace(INSTEAD, '');
  const whole = new Clause(note, parseContext);
  if (whole.isPoliteness) return wordings;

  const dropped = droppedBy(whole, note, clauses, context);
  if (dropped >= 0) {
    const { words = '', calls: [next] = [] } = clauses[dropped + 1] ?? {};
    const dependsOnIt = next && /\b(it|them|that)\b/i.test(words) && (targetOf(next) || 'source' in next.input);
    if (dependsOnIt) throw refusal(note, `would leave ${quoted(words)} with nothing to work on.`);
    if (clauses.length === 1) throw refusal(note, 'would leave nothing to do.');
    return wordings.toSpliced(dropped, 1);
  }

  const value = plain.replace(LEAD_IN, '');
  const swapped = withValue(wordings, value, context) ?? withFilmChanged(clauses, value, context);
  if (swapped && !ALSO.test(note)) return swapped;

  const added = parseRequest(plain, context);
  const calls = added.clauses.flatMap((clause) => clause.calls);
  const sameTool = clauses.filter((clause) => calls[0] && clause.calls[0]?.tool === calls[0].tool);
  const replaces = plain !== note;
  if (ALSO.test(note) || (sameTool.length === 0 && !replaces)) return [...wordings, `\n${note}`];
  const [replaced, other] = sameTool.length ? sameTool : clauses;
  const sameThing =
    replaced &&
    sameTarget(replaced.calls[0], calls[0]) &&
    !/\.(text|marker|add|image|video|voice)$/.test(calls[0]?.tool ?? '');
  if (!replaced || other || !(replaces || sameThing)) {
    throw refusal(
      note,
      'could add a step or change one. Start it with "also", end it with "instead", or say "skip step 2".',
    );
  }
  return wordings.with(clauses.indexOf(replaced), `\n${plain}`);
}

const sameTarget = (one?: Call, other?: Call) =>
  one && other && JSON.stringify(targetOf(one)) === JSON.stringify(targetOf(other));

/** The index of the clause that a note takes out, or -1. */
function droppedBy(clause: Clause, note: string, clauses: Clauses, context: PlanningContext): number {
  const step = clause.parse(DROP_STEP);
  if (step) {
    const owner = clauses.flatMap(({ calls }, index) => calls.map(() => index)).at(step < 0 ? -1 : step - 1);
    if (owner === undefined) throw refusal(note, 'names a step that the plan does not have.');
    return owner;
  }
  const topic = TOPICS[clause.parse(DROP_TOPIC) ?? ''];
  const [, negated] = /^(?:actually,? )?(?:please )?(?:don['’]?t|do not) (.*)/is.exec(note) ?? [];
  const [prohibited] = negated ? (parseRequest(negated, context).clauses[0]?.calls ?? []) : [];
  const fits = ({ calls: [call] }: Clauses[number]) =>
    call && (topic?.test(call.tool) || (call.tool === prohibited?.tool && sameTarget(call, prohibited)));
  if (clauses.filter(fits).length > 1) throw refusal(note, 'fits several steps. Say which, such as "skip step 2".');
  return clauses.findIndex(fits);
}

/** "3 seconds instead": swaps a value for the only one of its kind in the request. */
function withValue(wordings: string[], value: string, context: PlanningContext): string[] | undefined {
  const parseContext = parseContextFor(context);
  const spans = (text: string, kind: string) => {
    const tokens = tokenise(text);
    const matcher = new TokenMatcher(text, tokens, { ...parseContext, words: text }, vocabulary());
    const found: { start: number; end: number }[] = [];
    for (const [at, { start, word }] of tokens.entries()) {
      const ends = /^(it|this|that|,)$/.test(word)
        ? []
        : matcher.slot(kind, at).filter(({ corrections }) => !corrections.length);
      const end = tokens[Math.max(0, ...ends.map((each) => each.end)) - 1]?.end;
      if (end && start >= (found.at(-1)?.end ?? 0)) found.push({ start, end });
    }
    return found;
  };
  const kind = SWAPPABLE.find((each) =>
    spans(value, each).some(({ start, end }) => start === 0 && end === value.length),
  );
  const places = kind
    ? wordings.flatMap((words, index) => spans(words, kind).map((span) => ({ ...span, words, index })))
    : [];
  const [place, other] = places;
  if (other)
    throw refusal(value, 'fits several parts of the request. Write the clause out again, ending with "instead".');
  return place && wordings.with(place.index, place.words.slice(0, place.start) + value + place.words.slice(place.end));
}

/** "Square", "15 seconds" or "no music", said of a film whose request left that open. */
function withFilmChanged([clause, another]: Clauses, value: string, context: PlanningContext): string[] | undefined {
  const [film] = clause?.calls ?? [];
  if (!clause || another || film?.tool !== 'film.produce') return undefined;
  const note = new Clause(value, parseContextFor(context));
  const wanted = FILM_CHANGES.map((change) => note.parse<{ input: object; words: string }>(change)).find(Boolean);
  if (!wanted) return undefined;
  const words = `${clause.words} ${wanted.words}`;
  const [reread] = parseRequest(words, context).clauses[0]?.calls ?? [];
  // Read any other way, the new words would have become part of its topic or its script.
  return reread && hashOf(reread.input) === hashOf({ ...film.input, ...wanted.input }) ? [words] : undefined;
}

/** "Make a trailer for our bakery. Make it square. Use a female voice." is one film. Any other request is left as it is. */
export function withFilmSettingsJoined(request: string, context: PlanningContext): string {
  const [film = '', ...rest] = request.trim().split(/(?<=[.!?])\s+|\n+/, 6);
  if (rest.length === 0 || rest.length > 4 || request.length > 1000 || !MAY_BE_FILM.test(film)) return request;
  let joined: string | undefined = film;
  for (const setting of rest.flatMap((sentence) => sentence.replace(/[.!]$/, '').split(/,? and |, /))) {
    const { clauses, blockers }: ParsedRequest = parseRequest(joined, context);
    joined = blockers.length ? undefined : withFilmChanged(clauses, setting.replace(LEAD_IN, ''), context)?.[0];
    if (!joined) return request;
  }
  return joined;
}

const MAY_BE_FILM =
  /\b(?:film|video|movie|trailer|teaser|ad|advert|commercial|promo|spot|explainer|tutorial|documentary|story|montage|slideshow|script|screenplay|storyboard)\b/i;
