import { refuse } from '../errors.ts';
import { isWordReference, type WordReference } from '../transcripts/reference.ts';
import { quoted } from '../words.ts';
import type { Remark } from './context.ts';
import type { NumberedStep } from './step.ts';

const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');

export const wordsTopic = (step: NumberedStep, says: string): string => `words:${step.number}:${says}`;

/** Reads an option's value, or an answer such as "the last one", "all of them" or "at 1:30". */
function choiceIn(answer: string): Pick<WordReference, 'which' | 'nearSeconds'> {
  const said = answer.toLowerCase().replace(/^(?:the one|the) | (?:one|time|of them)\W*$|[.!]+$/g, '');
  if (/^(?:every|all|both|each)$/.test(said)) return { which: 'every' };
  if (said === 'last') return { which: -1 };
  const place = Number(/^#?(\d+)(?:st|nd|rd|th)?$/.exec(said)?.[1]) || ORDINALS.indexOf(said) + 1;
  if (place) return { which: place };
  const [, clock] = /^(?:at |around |near )?(\d+(?::\d\d){0,2}(?:\.\d+)?) ?(?:s|seconds?)?$/.exec(said) ?? [];
  if (!clock) refuse(`The answer ${quoted(answer)} names no place. Try "the second one", "every time" or "at 1:30".`);
  return { nearSeconds: clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0) };
}

/** A step's input, in which each reference that the user was asked about says which place they picked. */
export function withPickedWords(step: NumberedStep, input: unknown, remarks: readonly Remark[]): unknown {
  const answers = remarks.filter((remark) => remark.kind === 'answer');
  if (!answers.some(({ question }) => question.topic.startsWith(wordsTopic(step, '')))) return input;
  function picked(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(picked);
    if (typeof value !== 'object' || value === null) return value;
    if (!isWordReference(value))
      return Object.fromEntries(Object.entries(value).map(([field, each]) => [field, picked(each)]));
    if ((value.which ?? value.nearSeconds) !== undefined) return value;
    // Notes may renumber the steps, so an answer holds only for the words that it was about.
    const answer = answers.findLast(
      ({ question }) => question.topic === wordsTopic(step, value.says) && question.about === quoted(step.words),
    );
    return answer ? { ...value, ...choiceIn(answer.value ?? answer.text) } : value;
  }
  return picked(input);
}
