import type { Run } from '../data/types.ts';
import { Notice } from '../ui/notice.tsx';

/** Renders text between backticks as code. */
const withCode = (text: string) =>
  text.split('`').map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));

export const Failure = ({ failure: { step, of, tool, reason, fixes } }: { failure: NonNullable<Run['failure']> }) => (
  <Notice tone="bad">
    <strong>
      {step ? `Step ${step} of ${of} (${tool}) failed, and nothing of it was applied.` : 'The run failed.'}
    </strong>
    <p>{reason}</p>
    <ul className="bullets">
      {fixes.map((fix) => (
        <li key={fix}>{withCode(fix)}</li>
      ))}
    </ul>
  </Notice>
);
