/** Greenlight's own activities in the plainest order, for the engines that it is compared with. */
export async function stepByStep(run, step, approval) {
  await step('planRun', { run });
  await step('applySignal', { run, name: 'approval', payload: await approval(), arrival: 1 });
  for (const number of [1, 2, 3]) {
    const { purchase } = (await step('reservePurchases', { run, step: number, laterSteps: [] })).status;
    await step('callProvider', { purchase });
    await step('commitPurchase', { purchase });
  }
  await step('applyEdits', { run, steps: [4] });
  return step('completeRunIfDone', { run });
}
