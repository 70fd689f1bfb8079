import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { model } from '../../domain/generation/models.ts';
import { parseInput } from '../../domain/input.ts';
import { workspaceSettings } from '../../domain/workspace.ts';
import * as store from '../../store/workspaces.ts';
import { requireHost } from './host.ts';
import { type Caller, defineOperation } from './operation.ts';
import { nothing } from './shapes.ts';
import { wakePaused } from './workflows.ts';

export const getSettings = defineOperation({
  summary: "The workspace's limits, posture, brand and own models.",
  role: 'viewer',
  route: 'GET /settings',
  input: nothing,
  output: workspaceSettings,
  handle: async (_, { db, workspace }) => (await store.pricingOf(db, workspace)).settings,
});

export const changeSettings = defineOperation({
  summary: 'Replace the settings that are named. Null brings back a default.',
  role: 'admin',
  route: 'PATCH /settings',
  input: z.record(z.string(), z.json()),
  output: workspaceSettings,
  async handle(changes, caller) {
    if ('models' in changes) requireHost(caller, 'add a model or change its price');
    parseInput(
      workspaceSettings.strict(),
      Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, value ?? undefined])),
    );
    const settings = await store.changeSettings(caller.db, caller.workspace, changes);
    if ('monthlyCap' in changes) await wakePaused(caller);
    return settings;
  },
});

async function catalogueFor({ db, workspace, env }: Caller) {
  const { catalogueOf, providersIn } = await import('../../domain/generation/catalogue.ts');
  const pricing = await store.pricingOf(db, workspace);
  return { own: pricing.settings.models, ...catalogueOf(pricing, providersIn(env)) };
}

export const listModels = defineOperation({
  summary: 'Every model, in order of preference, with why it cannot be used if it cannot.',
  role: 'viewer',
  route: 'GET /models',
  input: nothing,
  output: z.array(model.extend({ unavailable: z.string().nullable() })),
  async handle(_, caller) {
    const { models, unavailable } = await catalogueFor(caller);
    return models.map((each) => ({ ...each, unavailable: unavailable[each.id] ?? null }));
  },
});

export const putModel = defineOperation({
  summary:
    'Add a model, or change one by giving its id and the fields to change. A new one comes last unless `preferred`.',
  role: 'admin',
  input: z.strictObject({ model: z.looseObject({ id: z.string() }), preferred: z.boolean().optional() }),
  output: model,
  async handle({ model: changes, preferred }, caller) {
    if (Object.keys(changes).length > 1) requireHost(caller, 'add a model or change its price');
    const { own, models } = await catalogueFor(caller);
    const known = models.find(({ id }) => id === changes.id);
    if (!known && !changes.provider)
      throw new Refusal('bad_input', `There is no model ${changes.id}. \`greenlight models\` lists them.`);
    const merged = parseInput(model, { ...known, ...changes, ...(preferred && { preferred }) });
    const others = own.filter(({ id }) => id !== merged.id);
    await store.changeSettings(caller.db, caller.workspace, { models: [merged, ...others] });
    return merged;
  },
});
