import type { Transcript } from '../projects/analysis.ts';
import { SCRUBBED } from '../secrets.ts';
import { textsOf } from '../timeline/templates.ts';
import { itemsOf } from '../timeline/timeline.ts';
import type { PlanningContext } from './context.ts';
import { injectionFlags } from './prompt-injection.ts';

/** Warnings about the text that a plan was made from: what the person wrote, and what came with their media. */
export function flagsForInput(
  { request, remarks, timeline, refs }: PlanningContext,
  transcripts: Transcript[] = [],
): string[] {
  const items = itemsOf(timeline);
  const names = new Set([...refs, ...items.filter(({ kind }) => kind !== 'text')].map(({ name }) => name));
  const written = [
    ['The request', request] as const,
    ...remarks.map(({ kind, text }) => [kind === 'notes' ? 'A note' : 'An answer', text] as const),
  ];
  const scrubbed = written
    .filter(([, text]) => text.includes(SCRUBBED))
    .map(([where]) => `${where} held a secret, which was removed.`);
  return [
    ...new Set(scrubbed),
    ...injectionFlags([
      ...written,
      ['A file name', [...names].join(' | ')],
      ['Text on the timeline', items.flatMap(textsOf).join(' ')],
      ...transcripts.map(({ words }) => ['A transcript', words.map(({ text }) => text).join(' ')] as const),
    ]),
  ];
}
