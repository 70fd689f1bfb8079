import type { FailureCause } from '../errors.ts';
import type { Step } from '../planning/plan.ts';
import type { StepFault } from './run.ts';

export interface Failure extends StepFault {
  /** How many steps the plan had. */
  of: number;
  tool: string | null;
  fixes: [string, string];
}

const FIXES: Record<FailureCause, (run: string) => [string, string]> = {
  transient: (run) => [
    `Try again with \`greenlight retry ${run}\`, which reuses everything already bought.`,
    "If it fails the same way, check `greenlight doctor` and the provider's status page.",
  ],
  credits: (run) => [
    `Price what is left afresh with \`greenlight retry ${run}\`, after \`greenlight credits grant N\` if need be.`,
    'Ask for less: a shorter length, fewer shots or a cheaper model.',
  ],
  parameters: (run) => [
    'Ask again with the length, size or clip that the reason names put right.',
    `If the project or its media was the cause, mend it and run \`greenlight retry ${run}\`.`,
  ],
  content_policy: () => [
    'Reword the prompt, leaving out real people, brands and anything graphic.',
    'Use a picture or clip of your own in its place (--ref or --media).',
  ],
  configuration: (run) => [
    'Run `greenlight doctor`, and correct the setting that the reason names.',
    `Then go on with \`greenlight retry ${run}\`, which reuses everything already bought.`,
  ],
};

/** Whether a batch failed on what its rows hold, such as a bad cell or a dead link. A retry has the same rows. */
export const liesInRows = (tool: string | null, cause: string): boolean =>
  tool === 'recipe.run' && (cause === 'parameters' || cause === 'content_policy');

const fixesForRows = (run: string): [string, string] => [
  `See each row's cause with \`greenlight recipe results ${run}\`. Mend those rows and run the recipe again, which makes only what is missing.`,
  `If the cause has passed, go on with \`greenlight retry ${run}\`.`,
];

export function describeFailure(run: string, fault: StepFault, steps: readonly Step[]): Failure {
  const tool = steps.find(({ number }) => number === fault.step)?.tool ?? null;
  return {
    ...fault,
    of: steps.at(-1)?.number ?? 0,
    tool,
    fixes: liesInRows(tool, fault.cause) ? fixesForRows(run) : FIXES[fault.cause](run),
  };
}

/** What a step that failed has left behind. */
export function aftermathOf(tool: string | null): string {
  if (tool === 'recipe.run') return 'The rows that were made are kept.';
  if (tool?.startsWith('film.')) return 'What was bought for the film is kept.';
  // A post that failed may still have reached its platform, which its own state says.
  return tool && tool !== 'publish.post' ? 'Nothing of that step was applied.' : '';
}
