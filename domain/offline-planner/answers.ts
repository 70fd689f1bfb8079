import { Refusal } from '../errors.ts';
import { MOST_OPTIONS, type Question, type Reference } from '../planning/references.ts';
import { quoted } from '../words.ts';
import { Clause, type Interpretation } from './clause.ts';
import { phrase, Unclear } from './phrase.ts';
import type { PlanBuilder } from './plan-builder.ts';
import { tokenise } from './tokens.ts';

/** Stops parsing, to ask the user a question. */
export class NeedsAnswer extends Error {
  readonly question: Question;

  constructor(question: Question) {
    super(question.text);
    this.question = question;
  }
}

export class BadAnswer extends Refusal {
  readonly answer: string;

  constructor(answer: string, problem: string) {
    super('bad_input', `The answer ${quoted(answer)} ${problem}`);
    this.answer = answer;
  }
}

const ITEMS = phrase('[i (mean|meant)] {target:items}', ({ target }) => target);

const OPTION = phrase(
  '[the] [option|number] ({n:count}|{n:ordinal} [one|option]|last [one] #last=yes)',
  ({ n }) => n ?? -1,
);

const ALL = phrase('(all|both|each) [of them]', () => true);

/**
 * The latest answer on a topic. Notes may renumber steps, so an answer from before them must be `about` the same words.
 */
function latestAnswer({ context: { remarks } }: PlanBuilder, topic: string, about?: string) {
  const lastNotes = remarks.findLastIndex(({ kind }) => kind === 'notes');
  return remarks.findLast(
    (remark, index): remark is Extract<typeof remark, { kind: 'answer' }> =>
      remark.kind === 'answer' &&
      remark.question.topic === topic &&
      (index > lastNotes || remark.question.about === about),
  );
}

/** The target of the next step, if the user was asked for it. */
export function targetFromAnswer(builder: PlanBuilder, words: string): Reference | undefined {
  const number = builder.steps.length + 1;
  const about = quoted(words);
  const answer = latestAnswer(builder, `target:${number}`, about) ?? latestAnswer(builder, `order:${number}`, about);
  if (!answer) return undefined;
  const { options, truncated } = answer.question;
  const clause = new Clause(answer.text.replace(/[.!]+$/, ''), { ...builder.parseContext(), it: undefined });
  const option = clause.parse(OPTION);
  const picked = answer.value ?? (option && options.at(option < 0 ? -1 : option - 1)?.value);
  // "All" and "the last" mean the options only when no candidate was left out of them.
  if (picked && (answer.value || option !== -1 || !truncated)) return { by: 'ids', ids: picked.split(' ') };
  if (clause.parse(ALL) && !truncated) return { by: 'ids', ids: options.flatMap(({ value }) => value.split(' ')) };
  const named = clause.parse(ITEMS);
  if (!named) throw new BadAnswer(answer.text, 'names no item. Try "the second clip", or a name.');
  return named;
}

/** Interprets an unclear clause with its answer worked in. With no answer yet, it throws the question. */
export function withClarification(
  words: string,
  unclear: Unclear,
  builder: PlanBuilder,
): Interpretation & { wording: string } {
  const topic = `clause:${words}.`;
  const answer = latestAnswer(builder, topic);
  if (!answer) {
    const options = unclear.suggestions.slice(0, MOST_OPTIONS).map((value) => ({ label: value, value }));
    throw new NeedsAnswer({ topic, text: `${quoted(words)}: ${unclear.message}`, options });
  }
  const said = (answer.value ?? answer.text).trim();
  const [only, more] = tokenise(said);
  const asText = `${words} ${unclear.quotedAfter} «${only?.quoted && !more ? only.word : said}»`;
  const plain = said.replace(/[.!]+$/, '');
  const wordings = unclear.quotedAfter
    ? [asText]
    : [`${words} ${plain}`, ...['by', 'to', 'at'].map((link) => `${words} ${link} ${plain}`), plain];
  const interpretation = wordings
    .flatMap((wording) => {
      const read = new Clause(wording, builder.parseContext()).interpret();
      return read ? { ...read, wording } : [];
    })
    .find((each) => !(each.outcome instanceof Unclear));
  const example = unclear.suggestions[0] ? ` Try "${unclear.suggestions[0]}".` : '';
  if (!interpretation) throw new BadAnswer(answer.text, `was not understood.${example}`);
  return interpretation;
}
