import type { FailureCause } from '../../domain/errors.ts';
import { aftermathOf, liesInRows } from '../../domain/runs/failure.ts';
import type { Run } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { Notice } from '../ui/notice.tsx';

/** A failure's own `fixes` are commands for a terminal. */
const FIXES: Record<FailureCause, [string, string]> = {
  transient: [
    'Retry it. That reuses everything already bought.',
    'If it fails the same way, look at the provider’s status page.',
  ],
  credits: [
    'Retry it to price what is left afresh, after adding credits if need be.',
    'Ask for less: a shorter length, fewer shots or a cheaper model.',
  ],
  parameters: [
    'Ask again with the length, size or clip that the reason names put right.',
    'If the project or its media was the cause, mend that and retry.',
  ],
  content_policy: [
    'Reword the prompt, leaving out real people, brands and anything graphic.',
    'Attach a picture or clip of your own in its place.',
  ],
  configuration: [
    'Correct the key or the setting that the reason names, or ask an operator to.',
    'Then retry. That reuses everything already bought.',
  ],
};

const FIXES_FOR_ROWS = [
  'The Rows tab gives each row’s cause. Mend those rows and run the recipe again, which makes only what is missing.',
  'If the cause has passed, retry.',
];

export const Failure = ({ failure: { step, of, tool, reason, cause } }: { failure: NonNullable<Run['failure']> }) => (
  <Notice tone="bad">
    <strong>
      {step ? `Step ${step} of ${of} failed.` : 'The run failed.'} {aftermathOf(tool)}
    </strong>
    <p>{inConsoleWords(reason)}</p>
    <ul className="bullets">
      {(liesInRows(tool, cause) ? FIXES_FOR_ROWS : FIXES[cause as FailureCause]).map((fix) => (
        <li key={fix}>{fix}</li>
      ))}
    </ul>
  </Notice>
);
