import { ChevronRight } from 'lucide-react';
import { requireAccepted, useAction, write } from '../data/mutations.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import type { Run } from '../data/types.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { toastError } from '../ui/toasts.tsx';

const NUMBERED = /^(\d+)\. (.*)/;
const isNumbered = (line: string) => NUMBERED.test(line);

/** Renders a question's numbered lines, such as a film's shots, as a list. */
function QuestionText({ text }: { text: string }) {
  const lines = text.split('\n');
  const [first, last] = [lines.findIndex(isNumbered), lines.findLastIndex(isNumbered)];
  if (first < 1 || !lines.slice(first, last).every(isNumbered)) return <p className="prose">{text}</p>;
  return (
    <>
      <p className="prose">{lines.slice(0, first).join('\n')}</p>
      <ol>
        {lines.slice(first, last + 1).map((line) => {
          const [, number, rest] = NUMBERED.exec(line) ?? [];
          return (
            <li key={line} value={number}>
              {rest}
            </li>
          );
        })}
      </ol>
      {last + 1 < lines.length && <small className="prose">{lines.slice(last + 1).join('\n')}</small>}
    </>
  );
}

export function Question({ run, question }: { run: string; question: NonNullable<Run['question']> }) {
  const [text, setText] = useSessionStorage(`answer ${run} ${question.id}`, '');
  const answer = (reply: { text: string } | { option: number }) =>
    requireAccepted(write('answerQuestion', { run, questionId: question.id, ...reply }));
  const { mutate, isPending } = useAction(() => answer({ text }).then(() => setText('')), toastError);
  const options = question.options.map(({ label }, index) => ({ label, option: index + 1 }));
  return (
    <section className="card question stack" aria-label="Question">
      <QuestionText text={question.text} />
      {options.map(({ label, option }) => (
        <ActionButton key={option} needs={question.strict ? 'approver' : 'editor'} action={() => answer({ option })}>
          {label} <ChevronRight />
        </ActionButton>
      ))}
      {!question.strict && (
        <form
          className="inline-form"
          onSubmit={(event) => {
            event.preventDefault();
            mutate();
          }}
        >
          <input
            aria-label="Your answer"
            placeholder={options.length ? 'Or answer in your own words' : 'Your answer'}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <Button type="submit" needs="editor" busy={isPending} disabled={!text.trim()}>
            Answer
          </Button>
        </form>
      )}
    </section>
  );
}
