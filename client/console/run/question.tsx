import { useState } from 'react';
import { call } from '../../http/client.ts';
import { accepted, useAct } from '../data/act.ts';
import type { Run } from '../data/types.ts';
import { Action, Button } from '../ui/button.tsx';
import { toastError } from '../ui/toasts.tsx';

export function Question({ run, question }: { run: string; question: NonNullable<Run['question']> }) {
  const [text, setText] = useState('');
  const answer = (reply: { text: string } | { option: number }) =>
    accepted(call('answerQuestion', { run, questionId: question.id, ...reply }));
  const { mutate, isPending } = useAct(() => answer({ text }), toastError);
  const options = question.options.map(({ label }, index) => ({ label, option: index + 1 }));
  return (
    <section className="card question" aria-label="Question">
      <p className="prose">{question.text}</p>
      {options.map(({ label, option }) => (
        <Action key={option} needs="editor" act={() => answer({ option })}>
          {label}
        </Action>
      ))}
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
    </section>
  );
}
