import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { personText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { listSummaries, type RunFilter, type RunSummary } from '../../store/runs/summaries.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { identifier } from '../schemas.ts';
import { answerQuestion, cancelRun } from './decisions.ts';
import { runFilter } from './filter.ts';
import { retryRun } from './retry.ts';

const RUNS_PER_CALL = 200;
const AT_ONCE = 8;

const selection = z.strictObject({
  filter: runFilter,
  dryRun: z.boolean().default(false).describe('Say what would be done, and do nothing.'),
  before: identifier.optional().describe("The last call's `next`."),
});

const results = z.object({
  runs: z.array(
    z.object({
      run: z.string(),
      request: z.string(),
      outcome: z.enum(['would', 'done', 'skipped']),
      detail: z.string(),
    }),
  ),
  next: z.string().nullable(),
});
export type BulkResults = z.infer<typeof results>;

/** What would be done to a run, and how. It throws a `Refusal` to skip the run. */
type BulkAction = (run: RunSummary) => { detail: string; apply(): Promise<string | undefined> };

async function applyToMatches(
  caller: Caller,
  input: z.output<typeof selection>,
  narrowed: RunFilter,
  actionFor: BulkAction,
): Promise<BulkResults> {
  const { filter, dryRun, before } = input;
  const page = { ...narrowed, ...filter, before, limit: RUNS_PER_CALL };
  const found = await listSummaries(caller.db, caller.workspace, page);

  async function applyTo(summary: RunSummary): Promise<BulkResults['runs'][number]> {
    const about = { run: summary.id, request: summary.request.slice(0, 200).toWellFormed() };
    try {
      const { detail, apply } = actionFor(summary);
      return dryRun
        ? { ...about, outcome: 'would', detail }
        : { ...about, outcome: 'done', detail: (await apply()) ?? detail };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { ...about, outcome: 'skipped', detail: error.message };
    }
  }

  const runs = [];
  for (let from = 0; from < found.length; from += AT_ONCE) {
    runs.push(...(await Promise.all(found.slice(from, from + AT_ONCE).map(applyTo))));
  }
  return { runs, next: found[RUNS_PER_CALL - 1]?.id ?? null };
}

const inBulk = { role: 'approver', output: results } as const;

export const cancelRuns = defineOperation({
  ...inBulk,
  summary: `Cancel the unfinished runs that match a filter, ${RUNS_PER_CALL} a call.`,
  route: 'POST /runs/cancel',
  input: selection,
  handle: (input, caller) =>
    applyToMatches(caller, input, { open: true }, ({ id: run, endedAt }) => {
      if (endedAt) throw new Refusal('refused', 'It has ended.');
      return { detail: 'Cancel', apply: () => cancelRun.handle({ run }, caller).then(() => 'Cancelling') };
    }),
});

export const retryRuns = defineOperation({
  ...inBulk,
  summary: `Retry the failed and cancelled runs that match a filter and have no retry yet, ${RUNS_PER_CALL} a call. Each needs approving.`,
  route: 'POST /runs/retry',
  rate: 'plans',
  input: selection,
  handle: (input, caller) =>
    applyToMatches(caller, input, { retriable: true }, ({ id: run }) => ({
      detail: 'Retry',
      apply: async () => `Retried as ${(await retryRun.handle({ run }, caller)).id}`,
    })),
});

const includes = (text: string, part: string) => text.toLowerCase().includes(part.toLowerCase());

export const answerRuns = defineOperation({
  ...inBulk,
  summary: `Give one answer to the open question of each run that matches a filter, ${RUNS_PER_CALL} a call.`,
  route: 'POST /runs/answer',
  rate: 'plans',
  // No option numbers: the same number means different things in different questions.
  input: selection.extend({
    answer: personText(LIMITS.textCharacters)
      .min(1)
      .describe("The start of an option's label. With `question`, it may be free text."),
    question: personText(LIMITS.textCharacters).min(1).optional().describe('Words that the question must contain.'),
  }),
  handle: ({ answer, question: words, ...input }, caller) =>
    applyToMatches(caller, input, { waiting: 'person' }, ({ id: run, question }) => {
      if (!question) throw new Refusal('refused', 'It has no open question.');
      const asks = `It asks ${quoted(question.text, 120)}`;
      const [picked, another] = question.options.filter(({ label }) =>
        label.toLowerCase().startsWith(answer.toLowerCase()),
      );
      if (words && !includes(question.text, words)) throw new Refusal('refused', `${asks}.`);
      if (another || !(picked || words)) throw new Refusal('refused', `${asks}, and no one option starts that way.`);
      const reply = picked ? { option: question.options.indexOf(picked) + 1 } : { text: answer };
      return {
        detail: `${asks}: ${quoted(picked?.label ?? answer)}`,
        async apply() {
          const { accepted, code, reason } = await answerQuestion.handle(
            { run, questionId: question.id, ...reply },
            caller,
          );
          if (!accepted && code !== 'pending') throw new Refusal('refused', reason);
          return accepted ? undefined : reason;
        },
      };
    }),
});
