import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { scrub } from '../secrets.ts';
import { count } from '../words.ts';

/** Anything a person typed: without secrets, and without the characters that Postgres cannot store. */
export const cleanText = (text: string): string => scrub(text.toWellFormed().replaceAll('\0', ''));

export const personText = (most: number) =>
  z
    .string()
    .max(most, { error: () => `Too long: the limit is ${count(most, 'character')}`, abort: true })
    .overwrite((text) => cleanText(text).trim());

export const shortText = personText(LIMITS.nameCharacters).min(1, 'Cannot be empty');

/** Enough to record a verdict on a signal that is otherwise malformed. */
export const envelope = z.object({
  id: shortText.optional().catch(undefined),
  by: shortText.optional().catch(undefined),
});

const sender = { by: shortText.nullish(), id: shortText.nullish() };

export const monthlyCap = z.int().min(1, 'A standing approval needs a monthly cap of at least 1').max(LIMITS.credits);

// Strict, because a misspelt `skipSteps` that was ignored would run a step that a person had denied.
export const approval = z
  .strictObject({
    decision: z.enum(['approve', 'deny', 'revise']),
    planHash: shortText,
    confirm: z.boolean().nullish(),
    skipSteps: z.array(z.int().min(1)).max(1000).nullish(),
    notes: personText(LIMITS.textCharacters).nullish(),
    /** Also gives a standing approval for plans like this one, within a monthly cap. */
    always: z.strictObject({ monthly: monthlyCap }).nullish(),
    ...sender,
  })
  .refine(({ decision, notes }) => decision !== 'revise' || notes, 'To revise a plan, say what to change in notes')
  .refine(
    ({ always, decision, skipSteps }) => !always || (decision === 'approve' && !skipSteps?.length),
    'Only a whole plan can be approved always',
  );
export type Approval = z.infer<typeof approval>;

export const answer = z
  .strictObject({
    questionId: shortText,
    text: personText(LIMITS.requestCharacters).nullish(),
    option: z.int().min(1).nullish(),
    ...sender,
  })
  .refine(({ text, option }) => text || option, 'An answer needs text or an option');
export type Answer = z.infer<typeof answer>;

export const steer = z.strictObject({
  text: personText(LIMITS.textCharacters).min(1, 'Say what to change'),
  ...sender,
});
export type Steer = z.infer<typeof steer>;
