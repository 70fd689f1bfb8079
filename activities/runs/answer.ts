import type { Question } from '../../domain/planning/references.ts';
import type { Answer } from '../../domain/runs/signals.ts';
import { closeQuestion, findQuestion } from '../../store/runs/questions.ts';
import { moveRun, type Run } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { accept, refuse, type SignalResult } from './verdict.ts';

/** The first good answer to a question wins. */
export async function applyAnswer({ db }: Services, run: Run, signal: Answer, by: string): Promise<SignalResult> {
  const asked = await findQuestion(db, run.id, signal.questionId);
  if (!asked) return refuse('wrong_question', `The run has no question ${signal.questionId}.`);
  if (asked.closed)
    return refuse('not_waiting', `That question was already ${asked.answer ? 'answered' : 'withdrawn'}.`);

  const { options, strict } = asked.question;
  const typed = signal.text?.toLowerCase();
  const option = signal.option
    ? options[signal.option - 1]
    : options.find(({ label, value }) => [label.toLowerCase(), value].includes(typed ?? ''));
  if (!option && (signal.option || strict)) {
    return refuse('malformed', options.length ? `Pick an option from 1 to ${options.length}.` : 'Answer in words.');
  }

  const reply = { text: signal.text || (option?.label ?? ''), value: option?.value };
  await closeQuestion(db, asked.run, asked.id, { ...reply, by });
  if (run.status !== 'asking') return accept('Answered.');

  const remarks = [...run.remarks, { kind: 'answer' as const, question: asked.question as Question, ...reply }];
  const again = { status: 'planning' as const, round: run.round + 1, remarks };
  return accept('Answered.', await moveRun(db, run, again, { type: 'replanning', data: { because: 'answered' } }));
}
