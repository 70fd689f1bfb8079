import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { skill } from '../../domain/purchases/order.ts';
import { TOOLS } from '../../domain/tools/table.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openStudio } from '../support/studio.ts';

const poster = (prompt, name = 'poster') =>
  `{ name: ${name}, slots: { of: { default: soup } }, steps: [{ tool: generate.image, input: { prompt: "${prompt}" } }] }`;
const outer = (input) =>
  `{ name: outer, slots: { of: { default: soup }, which: { default: poster } },
     steps: [{ tool: recipe.run, input: { ${input}, slots: [{ name: of, value: "{{of}}" }] } }] }`;

let [fal, studio] = [];
beforeAll(async () => {
  fal = await startFalDouble(inject('settings').programs);
  studio = await openStudio(fal.env);
});
afterAll(() => Promise.all([studio.close(), fal.close()]));

const billed = (start) => fal.bill().flatMap(({ input: { prompt } }) => (prompt.startsWith(start) ? prompt : []));

/** A new workspace with these recipes, and a schedule of the last that fires only when it is triggered. */
async function scheduled(recipes, terms = {}) {
  const user = await studio.workspace();
  let recipe;
  for (const yaml of recipes) recipe = (await user.addRecipe({ yaml })).name;
  const { id: schedule } = await user.createSchedule({ recipe, cron: '@yearly', budget: 20, monthly: 90, ...terms });
  return {
    ...user,
    fire: async () => user.rest(await user.triggerSchedule({ schedule })),
    show: () => user.getSchedule({ schedule }),
    update: (changes) => user.updateSchedule({ schedule, ...changes }),
    /** As an earlier release stored it. */
    unpin: () => studio.db.run`update schedules set pins = null where id = ${schedule}`,
  };
}

async function restartWorker(key) {
  await studio.stopWorker();
  studio.settings.env.FAL_KEY = key;
  await studio.startWorker();
}

test('every tool that spends is named for what it buys, which is how its models are pinned', () => {
  const known = new RegExp(`^(generate[.](${skill.options.join('|')})$|film[.]|recipe[.]run$)`);
  const spenders = [...TOOLS.values()].filter(({ risk }) => risk === 'spends').map(({ name }) => name);
  expect(spenders).toContain('generate.image');
  expect(spenders.filter((name) => !known.test(name))).toEqual([]);
});

test('a schedule runs the nested recipe that was approved, until an approver takes the new one', async () => {
  const user = await scheduled([poster('nested first'), outer('recipe: "{{which}}"')]);
  await user.addRecipe({ yaml: poster('nested second') });
  expect((await user.fire()).status).toBe('completed');
  expect(await user.update({ budget: 21, version: 1 })).toMatchObject({
    pins: { recipes: { poster: 1 } },
    warnings: [expect.stringContaining('version 1 of "poster", until version 2')],
  });
  await user.fire();

  expect(await user.update({ repin: true })).toMatchObject({ pins: { recipes: { poster: 2 } }, warnings: [] });
  await user.fire();
  expect(billed('nested')).toEqual(['nested first', 'nested first', 'nested second']);
});

test.each(['recipe: later', 'recipe: poster, version: 2'])(
  'a schedule does not run "%s", saved since',
  async (input) => {
    const user = await scheduled([poster('unapproved'), outer(input)]);
    for (const name of ['poster', 'later']) await user.addRecipe({ yaml: poster('unapproved too', name) });
    expect(await user.fire()).toMatchObject({
      status: 'not_runnable',
      plan: { blockers: [expect.stringContaining('when the schedule was approved')] },
    });
  },
);

test('a schedule keeps its model when the default changes, and takes no other when that one is gone', async () => {
  const user = await scheduled([poster('modelled'), outer('recipe: poster')]);
  const { unavailable: _, ...usual } = (await user.listModels()).find(({ skill }) => skill === 'image');
  const modelOf = async () => (await user.listLedger())[0].model;
  await user.putModel({ model: { ...usual, id: 'own' }, preferred: true });
  await user.fire();
  expect(await modelOf()).toBe(usual.id);

  await user.update({ repin: true });
  await user.changeSettings({ models: [] });
  expect((await user.fire()).plan.blockers).toEqual([expect.stringContaining('own is pinned')]);
});

test('with no key, a paid schedule makes no draft, says why, and keeps its rows in order', async () => {
  const rows = (name) => ({ rows: `id,of\na,${name} a\nb,${name} b` });
  const users = {
    plain: await scheduled([poster('{{of}}')], rows('plain')),
    inner: await scheduled([poster('{{of}}'), outer('recipe: poster')], rows('inner')),
    older: await scheduled([poster('{{of}}')], { rows: 'id,of\nz,older z\na,older a\nb,older b' }),
  };
  await users.older.fire();
  await users.older.unpin();

  await restartWorker(undefined);
  await studio.db.run`update workers set providers = '{draft}'`;
  const unmade = {};
  for (const [name, user] of Object.entries(users)) {
    unmade[name] = await user.fire();
    await user.update({ repin: true });
    expect(await user.fire()).toMatchObject({ status: 'not_runnable', spent: 0, metadata: { row: 'a' } });
    expect(await user.show()).toMatchObject({
      rowsLeft: 2,
      warnings: expect.arrayContaining([expect.stringContaining('FAL_KEY')]),
    });
  }

  await restartWorker(fal.env.FAL_KEY);
  for (const user of [users.inner, users.older]) {
    expect(await user.fire()).toMatchObject({ status: 'completed', metadata: { row: 'a' } });
  }
  await expect(users.inner.retryRun({ run: unmade.inner.id })).rejects.toThrow(/has taken its row/);

  const { plain } = users;
  await plain.carryOut(await plain.rest(await plain.retryRun({ run: unmade.plain.id })));
  await plain.fire();
  expect(['plain', 'inner', 'older'].flatMap(billed)).toEqual(['plain a', 'plain b', 'inner a', 'older z', 'older a']);
});

test('a row that cannot be made holds up no other, and one that was paid for stays used', async () => {
  const byModel =
    '{ name: chosen, slots: { of: {} }, steps: [{ tool: generate.image, input: { prompt: "{{of}}", model: "{{of}}" } }] }';
  const user = await scheduled([byModel], { rows: 'id,of\na,no such model\nb,draft/image' });
  expect(await user.fire()).toMatchObject({ status: 'not_runnable', metadata: { row: 'a' } });
  expect(await user.fire()).toMatchObject({ status: 'completed', metadata: { row: 'b' } });
  expect((await user.show()).rowsLeft).toBe(1);

  const paid = await scheduled([poster('{{of}}')], { rows: 'id,of\na,refused a\nb,billed b' });
  fal.failFor('refused a', 'locked-account');
  fal.failFor('billed b', 'content-policy');
  expect(await paid.fire()).toMatchObject({ status: 'failed', spent: 0 });
  expect(await paid.fire()).toMatchObject({ status: 'completed', metadata: { row: 'a' } });
  expect(await paid.fire()).toMatchObject({ status: 'failed', spent: 4 });
  expect((await paid.show()).rowsLeft).toBe(0);
});

test('a schedule that was stored with no pins runs its nested recipe as it was when approved', async () => {
  const user = await scheduled([poster('stored first'), outer('recipe: poster')]);
  await user.unpin();
  await user.addRecipe({ yaml: poster('stored second') });
  expect((await user.fire()).status).toBe('completed');
  expect(billed('stored')).toEqual(['stored first']);
});
