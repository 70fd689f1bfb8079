// A film's settings that come apart from its request: in a sentence or a line of their own, or as a note on its card.
import { VOICE_NOUN } from '../films/phrases.ts';
import { hashOf } from '../hash.ts';
import type { PlanningContext } from '../planning/context.ts';
import { Clause } from './clause.ts';
import { phrase } from './phrase.ts';
import { parseContextFor } from './plan-builder.ts';
import { type ParsedRequest, parseRequest } from './request.ts';
import { tokenise } from './tokens.ts';
import { DROP } from './vocabulary.ts';

type Clauses = ParsedRequest['clauses'];

/** Each setting has the request read again, so a long one is left as it is. */
const MOST = { characters: 1000, sentences: 16 };

const MAY_BE_FILM =
  /\b(?:film|video|movie|trailer|teaser|ad|advert|commercial|promo|spot|explainer|tutorial|documentary|story|montage|slideshow|script|screenplay|storyboard)\b/i;
const BULLET_OR_STOP = /^(?:[-*•–]|\d+[.)])\s+|[.!,;:]$/g;
const OPENS_SUBJECT = /^(?:for|about|on|of|explaining|showing|promoting|advertising|announcing)\b/i;
export const LEAD_IN = /^(?:(?:make|keep) (?:it|that)|it should be|(?:i|we) (?:need|want) it|use|i meant|try|do)\s+/i;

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

/** "Square", "15 seconds" or "no music", said of a film whose request left that open. */
export function withFilmChanged(
  [clause, another]: Clauses,
  value: string,
  context: PlanningContext,
): string[] | undefined {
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

/** The film that some words ask for, if they ask for nothing else. */
function filmIn(words: string, context: PlanningContext): { about?: string } | undefined {
  const { clauses, blockers } = parseRequest(words, context);
  const film = blockers.length === 0 && clauses.length === 1 ? clauses[0]?.calls[0] : undefined;
  return film?.tool === 'film.produce' ? film.input : undefined;
}

/** A film's request with more words, unless they would run into its subject. A film with none may be given one. */
function withSetting(film: string, setting: string, context: PlanningContext): string | undefined {
  const { clauses, blockers } = parseRequest(film, context);
  const value = setting.replace(LEAD_IN, '');
  const [changed] = (blockers.length === 0 && withFilmChanged(clauses, value, context)) || [];
  if (changed) return changed;
  const words = `${film} ${value}`;
  const [before, after] = [filmIn(film, context), filmIn(words, context)];
  const givesSubject = !before?.about && OPENS_SUBJECT.test(setting);
  return after && (givesSubject || (before && before.about === after.about)) ? words : undefined;
}

/** A sentence is one setting, such as "in English and French", or a list of them. */
const withSentence = (film: string, sentence: string, context: PlanningContext): string | undefined =>
  withSetting(film, sentence, context) ??
  sentence
    .split(/,? and |, /)
    .reduce<string | undefined>((words, setting) => words && withSetting(words, setting, context), film);

/** Each line, or each sentence of one, with its stop. Quoted text is never parted. */
function sentencesOf(request: string): string[] {
  const ends = tokenise(request).flatMap(({ word, quoted, end }) =>
    !quoted && (word === '\n' || /^[.!?]\s/.test(word + request[end])) ? end : [],
  );
  const sentences = [0, ...ends].map((start, index) => request.slice(start, ends[index]).trim());
  return sentences.filter((sentence) => !/^(\d+\.)?$/.test(sentence));
}

/** "Make a trailer for our bakery. Make it square." is one film, and so is a brief typed over several lines. */
export function withFilmSettingsJoined(request: string, context: PlanningContext): string {
  if (request.length > MOST.characters) return request;
  const sentences = sentencesOf(request);
  const [opening = '', ...settings] = sentences.map((sentence) => sentence.replace(BULLET_OR_STOP, ''));
  if (settings.length === 0 || sentences.length > MOST.sentences || !MAY_BE_FILM.test(opening)) return request;

  let film = opening.replace(/\?$/, '');
  for (const [index, setting] of settings.entries()) {
    const joined = withSentence(film, setting, context);
    if (!joined) return index === 0 ? request : [film, ...sentences.slice(index + 1)].join('\n');
    film = joined;
  }
  return film;
}
