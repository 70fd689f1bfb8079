import { Worker } from '@temporalio/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStudio } from '../support/studio.ts';

test("the SDK takes the worker's time limit for workflow code, though it does not list the option", async () => {
  const create = vi.spyOn(Worker, 'create');
  const studio = await openStudio();
  onTestFinished(() => studio.close());

  const { options } = create.mock.settledResults.map(({ value }) => value).find((each) => each.options.workflowBundle);
  expect(options.isolateExecutionTimeoutMs).toBe(60_000);
});
