import { readdirSync, readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { WORKFLOW_VERSION } from '../../domain/runs/run.ts';
import { builtFile } from '../../stack/paths.ts';
import { installRuntime } from '../../worker/runtime.ts';
import * as workflows from '../../workflows/index.ts';

installRuntime({ GREENLIGHT_LOG_LEVEL: 'silent' });

const FOLDER = new URL('../histories/', import.meta.url);
// A folder for each workflow version. An earlier one keeps only the workflows that are not restarted from the record.
const recorded = readdirSync(FOLDER, { recursive: true })
  .filter((name) => name.endsWith('.json'))
  .map((name) => ({ name, text: readFileSync(new URL(name, FOLDER), 'utf8') }));

/** Resolves to the errors, by file. */
async function replay(files) {
  const options = {
    workflowBundle: { codePath: builtFile('workflows.js') },
    dataConverter: { payloadConverterPath: builtFile('payload-converter.cjs') },
  };
  const errors = {};
  const histories = files.map(({ text }) => JSON.parse(text));
  let index = 0;
  for await (const { error } of Worker.runReplayHistories(options, histories)) {
    if (error) errors[files[index].name] = error;
    index++;
  }
  expect(index).toBe(files.length);
  return errors;
}

test('every workflow has a history recorded with this workflow version', () => {
  const types = readdirSync(new URL(`${WORKFLOW_VERSION}/`, FOLDER)).map((name) => name.split('.')[0]);
  expect([...new Set(types)].sort()).toEqual(Object.keys(workflows).sort());
});

test('runs in flight replay on this code', async () => {
  expect(await replay(recorded)).toEqual({});
});

test('a history that the code no longer fits is caught', async () => {
  const { name, text } = recorded.find((each) => each.name === `${WORKFLOW_VERSION}/agentRun.purchases.json`);
  const errors = await replay([{ name, text: text.replaceAll('executePurchase', 'somethingElse') }]);
  expect(errors[name].name).toBe('DeterminismViolationError');
});
