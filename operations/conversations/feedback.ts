import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { FEEDBACK_ASPECTS } from '../../domain/conversations/feedback.ts';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { personText } from '../../domain/runs/signals.ts';
import * as store from '../../store/conversations/feedback.ts';
import { defineOperation } from '../operation.ts';
import { ownRun } from '../runs/view.ts';
import { identifier, pageSize } from '../schemas.ts';

export const giveFeedback = defineOperation({
  summary: 'Say what was off, about a run or in general. The model planner reads the latest 20.',
  role: 'editor',
  route: 'POST /feedback',
  input: z
    .strictObject({
      run: identifier.optional(),
      aspect: z.enum(FEEDBACK_ASPECTS).optional(),
      text: personText(300).optional(),
    })
    .refine(({ aspect, text }) => aspect || text, 'Name an aspect, or say it in a sentence'),
  output: z.object({ id: z.string() }),
  async handle(input, caller) {
    if (input.run) await ownRun(caller, input.run);
    const id = derivedId('feedback', randomUUID());
    await store.insertFeedback(caller.db, caller.workspace, { ...input, id, by: caller.actor });
    return { id };
  },
});

export const listFeedback = defineOperation({
  summary: 'What the agent remembers of feedback, newest first.',
  role: 'viewer',
  route: 'GET /feedback',
  input: z.strictObject({ limit: pageSize }),
  output: z.array(store.feedbackView),
  handle: ({ limit }, { db, workspace }) => store.feedbackIn(db, workspace, limit),
});

export const deleteFeedback = defineOperation({
  summary: 'Have the agent forget one piece of feedback.',
  role: 'editor',
  route: 'DELETE /feedback/{feedback}',
  input: z.strictObject({ feedback: identifier }),
  output: z.object({ id: z.string() }),
  async handle({ feedback: id }, { db, workspace }) {
    if (!(await store.deleteFeedback(db, workspace, id)))
      throw new Refusal('not_found', `There is no feedback ${JSON.stringify(id)}.`);
    return { id };
  },
});
