import { marker } from './inputs.ts';

export const needs = ['reel', 'paidRuns', 'batch'];

export const pages = (used) => ({
  runs: ['/runs', '.row-link'],
  card: [`/runs/${used.card.id}`],
});

export function calls(used) {
  const { greenlight: user, plan, finished, purchases, clip } = used;
  const project = 'reel';
  const carded = () => plan({ request: 'delete the last clip', project });
  const toApprove = async () => carded().then((run) => ({ run: run.id, planHash: run.plan.hash }));
  const toBuy = async () => plan({ steps: purchases }).then((run) => ({ run: run.id, planHash: run.plan.hash }));
  const small = () => finished({ steps: [marker('x')], media: [clip] });
  const cancelled = async () => {
    const { id: run } = await carded();
    await user.cancelRun({ run });
    await user.waitForRun({ run, untilEnded: true });
    return { run };
  };
  const everyRun = { filter: { open: true }, dryRun: true };

  return {
    startRun: [
      { request: 'delete the last clip', project, mode: 'plan' },
      ({ request }) => ['plan', request, '--project', project],
    ],
    waitForRun: [() => ({ run: used.card.id }), ({ run }) => ['wait', run]],
    getRun: [() => ({ run: used.card.id }), ({ run }) => ['show', run]],
    listRuns: [{ limit: 20 }, () => ['runs', '--limit', '20']],
    getRecord: [() => ({ run: used.batch }), ({ run }) => ['record', run]],
    subscribeToRun: [
      () => ({ run: used.card.id, workflowId: used.card.id, workflowRunId: used.cardExecution, token: 'bench' }),
    ],
    previewPlan: [() => ({ run: used.card.id, planHash: used.card.plan.hash })],
    decide: [async () => ({ ...(await toApprove()), decision: 'deny' }), ({ run }) => ['deny', run]],
    approveAlways: [async () => ({ ...(await toBuy()), monthly: 1 })],
    answerQuestion: [
      () =>
        plan({ request: 'add a marker', project }).then(({ id, question }) => ({
          run: id,
          questionId: question.id,
          option: 1,
        })),
      ({ run }) => ['answer', run, '1'],
    ],
    steerRun: [
      async () => ({ run: (await carded()).id, text: 'and mute everything' }),
      ({ run, text }) => ['steer', run, text],
    ],
    cancelRun: [async () => ({ run: (await carded()).id }), ({ run }) => ['cancel', run]],
    retryRun: [cancelled, ({ run }) => ['retry', run]],
    regenerateStep: [
      async () => ({ ...(await finished({ steps: purchases })), step: 1 }),
      ({ run }) => ['regenerate', run, '1'],
    ],
    undoRun: [() => finished({ request: 'delete the last clip', project }), ({ run }) => ['undo', run]],
    cancelRuns: [everyRun],
    retryRuns: [{ filter: { status: 'cancelled' }, dryRun: true }],
    answerRuns: [{ ...everyRun, answer: '1' }],
    listChildRuns: [() => ({ run: used.batch })],
    listJobs: [() => ({ run: used.batch })],
    exportRun: [async () => ({ ...(await small()), out: used.out('otio') })],
    renderRun: [async () => ({ ...(await small()), format: 'otio' })],
  };
}
