import { fresh, made } from './inputs.ts';

export const needs = ['batch', 'schedule'];

export const pages = (used) => ({ batch: [`/runs/${used.batch}`], schedule: [`/schedules/${used.schedule}`] });

export function calls(used) {
  const { greenlight: user, finished, clip } = used;
  const about = (more) => () => ({ schedule: used.schedule, ...more });
  const aSchedule = async () => ({ schedule: (await user.createSchedule(used.terms)).id });

  return {
    addRecipe: [() => ({ yaml: used.yaml })],
    saveRecipe: [
      async () => ({ ...(await finished({ request: 'make it vertical', media: [clip] })), name: fresh() }),
      ({ run, name }) => ['recipe', 'save', run, '--name', name],
    ],
    getRecipe: [{ recipe: 'listen' }, () => ['recipe', 'show', 'listen']],
    listRecipes: [{}, () => ['recipe', 'list']],
    getRowResults: [() => ({ run: used.batch }), ({ run }) => ['recipe', 'results', run]],
    renderRows: [() => ({ run: used.batch, names: '{id}.otio' })],
    createSchedule: [() => used.terms],
    updateSchedule: [about({ count: 1000 }), ({ schedule }) => ['schedule', 'update', schedule, '--count', '1000']],
    getSchedule: [about(), ({ schedule }) => ['schedule', 'show', schedule]],
    listSchedules: [{}, () => ['schedule', 'list']],
    pauseSchedule: [about({ paused: false }), ({ schedule }) => ['schedule', 'resume', schedule]],
    triggerSchedule: [about(), ({ schedule }) => ['schedule', 'trigger', schedule]],
    backfillSchedule: [about({ from: '2026-01-01T00:00:00Z' })],
    deleteSchedule: [aSchedule, (input) => ['schedule', 'delete', input.schedule]],
    addRule: [{ skill: 'music', monthly: 1 }],
    listRules: [{}, () => ['rules']],
    takeOverRule: [async () => ({ rule: (await user.addRule({ skill: 'music', monthly: 1 })).id })],
    revokeRule: [
      made(
        () => user.addRule({ skill: 'music', monthly: 1 }),
        (_, { id }) => ({ rule: id }),
      ),
    ],
  };
}
