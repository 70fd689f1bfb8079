import { Refusal } from '../errors.ts';
import type { PlanningContext } from '../planning/context.ts';
import { quoted } from '../words.ts';
import { Clause, vocabulary } from './clause.ts';
import { LEAD_IN, withFilmChanged } from './film-settings.ts';
import { type Call, phrase } from './phrase.ts';
import { parseContextFor, targetOf } from './plan-builder.ts';
import { type ParsedRequest, parseRequest } from './request.ts';
import { TokenMatcher } from './token-matcher.ts';
import { tokenise } from './tokens.ts';
import { DROP } from './vocabulary.ts';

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

const DROP_STEP = phrase(`${DROP} (step {n:count}|the {n:ordinal} step|the last step)`, ({ n }) => n ?? -1);
const DROP_TOPIC = phrase(
  `(${DROP}|(dont|do not) (add|make|include)) [the|a|any] (${Object.keys(TOPICS)
    .map((word) => `${word} #topic=${word}`)
    .join('|')})`,
  (fields) => (fields as { topic?: string }).topic,
);

/** The "no" of "no, the first one" starts a correction. That of "no captions" is the point of the note. */
const INSTEAD = /^(?:no\b(?=\s*[,:–—-]| (?:the|make|use|i meant)\b)|actually\b|rather\b|[\s,])+|[\s,]+instead$/gi;
const ALSO = /^(?:also|and|plus|then)\b|\b(?:too|as well)$/i;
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
