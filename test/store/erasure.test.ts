import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { derivedId } from '../../domain/hash.ts';
import { json, openDatabase } from '../../store/db.ts';
import { migrate } from '../../store/migrate.ts';
import { expireUnlisted, noteExport } from '../../store/projects/assets.ts';
import { eraseProject, eraseWorkspace } from '../../store/workspaces/erasure.ts';
import { createDatabase } from '../support/studio.ts';

const MIGRATIONS = join(import.meta.dirname, '../../store/migrations');

/** A workspace with one asset and two projects. Rows are written in plain SQL, which suits the older schema too. */
async function openWorkspace(db, workspace) {
  const file = `${workspace}.mp4`;
  const asset = derivedId('asset', workspace, file, 'clip.mp4');
  await db.run`insert into workspaces (id) values (${workspace})`;
  await db.run`insert into assets (id, workspace_id, name, file, facts) values (${asset}, ${workspace}, 'clip.mp4', ${file}, '{}')`;

  async function openProject(name) {
    const id = `${workspace} ${name}`;
    await db.run`insert into projects (id, workspace_id, name) values (${id}, ${workspace}, ${name})`;
    const project = {
      id,
      revision: (command) => db.run`
        insert into revisions (project_id, number, author, summary, commands, timeline, hash, diff)
        select ${id}, count(*) + 1, 'ana', '', ${json([command])}, '{}', '', '{}' from revisions where project_id = ${id}`,
      run: ({ refs = [], script }) => db.run`
        insert into runs (id, workspace_id, project_id, chain, root_id, request, inputs, script, status, ended_at)
        values (${id}, ${workspace}, ${id}, ${id}, ${id}, '', ${json({ refs })}, ${json(script)}, 'completed', now())
        on conflict do nothing`,
      script: (tool, input) => project.run({ script: { steps: [{ tool, input }] } }),
      async plan(step) {
        await project.run({});
        await db.run`update runs set plans = ${json([{ steps: [] }, { steps: [step] }])} where id = ${id}`;
      },
      async result(result) {
        await project.run({});
        await db.run`insert into step_results values (${id}, 1, ${id}, 'done', ${json(result)})`;
      },
      film: (brief) => db.run`
        insert into films (id, workspace_id, chain, step, asked_in, brief, head, director)
        values (${id}, ${workspace}, ${id}, 1, ${id}, ${json(brief)}, '{}', 'offline')`,
      async take() {
        await project.film({});
        await db.run`insert into film_takes (film_id, shot, part, take, credits, asset_id) values (${id}, 1, 'clip', 1, 0, ${asset})`;
      },
      async post() {
        await project.run({});
        await db.run`
          insert into posts (id, chain, step, place, run_id, asset_id, "order", synthetic)
          values (${id}, ${id}, 1, 1, ${id}, ${asset}, '{}', false)`;
      },
      recipe: (slots, input = {}) => db.run`
        insert into recipes values (${workspace}, 'ad', 1, ${json({ name: 'ad', slots, steps: [{ tool: 'any', input }] })}, 'ana')`,
      async batch(slot, input) {
        await project.recipe({ hero_shot: slot });
        await project.script('recipe.run', { recipe: 'Ad', ...input });
      },
      async schedule(slot, slots, rows, input) {
        await project.recipe({ hero_shot: slot }, input);
        await db.run`
          insert into rules (id, workspace_id, kind, most_credits, monthly, confirmed, given_by)
          values (${id}, ${workspace}, 'schedule', 1, 1, false, 'ana')`;
        await db.run`
          insert into schedules (id, workspace_id, rule_id, recipe, version, timing, slots, uses_rows, created_by)
          values (${id}, ${workspace}, ${id}, 'ad', 1, '{}', ${json(slots)}, false, 'ana')`;
        if (!rows) return;
        await db.run`insert into schedule_rows (schedule_id, id, position, slots) values (${id}, '1', 1, ${json(rows)})`;
        await db.run`update schedules set uses_rows = true where id = ${id}`;
      },
      brand: (brand) => db.run`update workspaces set settings = ${json({ brand })} where id = ${workspace}`,
      place: () => project.revision({ type: 'addItems', items: [{ asset }] }),
      erase: () => eraseProject(db, workspace, id, 'ana'),
    };
    return project;
  }

  const holds = async (id = asset) => Boolean(await db.first`select from assets where id = ${id}`);
  return { workspace, asset, holds, first: await openProject('first'), second: await openProject('second') };
}

const [MEDIA, TEXT] = [{ type: 'media' }, { type: 'text' }];
const slots = (value) => [{ name: 'Hero shot', value }];
const restore = (item) => ({ type: 'restore', timeline: { tracks: [{ items: [item] }] } });

const PROJECT_USES = {
  'a clip': (p) => p.place(),
  "a title's font": (p, font) => p.revision({ type: 'replaceItems', items: [{ style: { font } }] }),
  'a clip beside text that jsonb refuses': (p, asset) =>
    p.revision({ type: 'addItems', items: [{ text: '\0 \ud83d \\u' }, { asset }] }),
  'a restored clip': (p, asset) => p.revision(restore({ asset })),
  'a restored font': (p, font) => p.revision(restore({ style: { font } })),
  'a file sent with a request': (p, asset) => p.run({ refs: [asset] }),
  "a step's source": (p, asset) => p.script('timeline.add', { source: { asset } }),
  "a step's reference picture": (p, asset) => p.plan({ input: { references: [{ step: 1 }, { asset }] } }),
  "a film step's file": (p, asset) => p.script('film.produce', { assets: [asset] }),
  "a character's photo": (p, photo) => p.script('film.produce', { characters: [{ photo }] }),
  'a planned purchase': (p, asset) => p.plan({ effect: { order: { files: [asset] } } }),
  'a planned post': (p, asset) => p.plan({ effect: { order: { asset } } }),
  "a planned film's logo": (p, logo) => p.plan({ effect: { brief: { brand: { logo } } } }),
  "a recipe step's media slot": (p, asset) => p.batch(MEDIA, { slots: slots(asset) }),
  "a batch row's media slot": (p, asset) => p.batch(MEDIA, { rows: [{ slots: slots(asset) }] }),
  "a step's result": (p, asset) => p.result({ asset }),
  "a step's render": (p, asset) => p.result({ files: [asset] }),
  "a film's own clip": (p, id) => p.film({ own: [{ id }] }),
  "a film's music": (p, ownMusic) => p.film({ ownMusic }),
  "a film's cast": (p, photo) => p.film({ cast: [{ photo }] }),
  "a film's font": (p, font) => p.film({ brand: { font } }),
  'a take': (p) => p.take(),
  'a post': (p) => p.post(),
};

const WORKSPACE_USES = {
  "a recipe's step": (p, asset) => p.recipe({}, { source: { asset } }),
  "a recipe's default": (p, asset) => p.recipe({ hero: { ...MEDIA, default: asset } }),
  "a nested recipe's slot": (p, asset) => p.recipe({}, { slots: slots(asset) }),
  "a schedule's slot": (p, asset) => p.schedule(MEDIA, { hero_shot: asset }),
  "a schedule's row": (p, asset) => p.schedule(MEDIA, {}, { 'Hero shot': asset }),
  'a text slot that is put where media goes': (p, asset) =>
    p.schedule(TEXT, {}, { hero_shot: asset }, { source: { asset: '{{ hero shot }}' } }),
  "the brand's logo": (p, logo) => p.brand({ logo }),
  "the brand's font": (p, font) => p.brand({ font }),
};

const QUOTES = {
  'a caption': (p, text) => p.revision({ type: 'addItems', items: [{ text, name: text }] }),
  'a prompt': (p, prompt) => p.script('generate.image', { prompt }),
  'a planned prompt': (p, prompt) => p.plan({ why: prompt, effect: { order: { prompt, files: [] } } }),
  'an answer': (p, answer) => p.result({ answer }),
  "a film's subject": (p, about) => p.film({ about }),
  "a batch row's text": (p, text) => p.batch(TEXT, { rows: [{ slots: slots(text) }] }),
  "a recipe's text": (p, text) => p.recipe({ asset: { ...TEXT, default: text } }, { text }),
  "a schedule's text": (p, text) => p.schedule(TEXT, { hero_shot: text }, { hero_shot: text }),
  "the brand's voice": (p, voice) => p.brand({ voice }),
};

describe.each(['written today', 'stored before references were kept'])('in rows %s', (age) => {
  const cases = new Map();
  let db;

  beforeAll(async () => {
    const migrations = await mkdtemp(join(tmpdir(), 'greenlight-migrations-'));
    const applied = (path) => age === 'written today' || path === MIGRATIONS || basename(path) < '016';
    await cp(MIGRATIONS, migrations, { recursive: true, filter: applied });
    db = openDatabase(await createDatabase({ migrations }).finally(() => rm(migrations, { recursive: true })));

    for (const [name, write] of Object.entries({ ...PROJECT_USES, ...WORKSPACE_USES, ...QUOTES })) {
      const [shared, alone] = [await openWorkspace(db, `${name} 1`), await openWorkspace(db, `${name} 2`)];
      await shared.first.place();
      for (const each of [shared, alone]) await write(each.second, each.asset);
      cases.set(name, { shared, alone });
    }

    const exporter = await openWorkspace(db, 'exporter');
    const [exported, imported] = [[], ['first.mp4']].map((name) => derivedId('asset', 'exporter', 'f.mp4', ...name));
    await db.run`
      insert into assets (id, workspace_id, name, file, facts)
      select unnest(${[exported, imported]}::text[]), 'exporter', 'first.mp4', 'f.mp4', '{}'`;
    if (age === 'written today') await noteExport(db, 'exporter', exporter.first.id, exported);
    cases.set('export', { ...exporter, exported, imported });

    await migrate(db.url, MIGRATIONS);
  });
  afterAll(() => db.close());

  test.each(Object.keys(PROJECT_USES))('%s keeps its asset until its own project is erased', async (name) => {
    const { first, second, holds } = cases.get(name).shared;
    await first.erase();
    expect(await holds()).toBe(true);
    await second.erase();
    expect(await holds()).toBe(false);
  });

  test.each(Object.keys(WORKSPACE_USES))('%s keeps its asset until the workspace is erased', async (name) => {
    const { workspace, first, second, holds } = cases.get(name).shared;
    await first.erase();
    await second.erase();
    expect(await holds()).toBe(true);
    await eraseWorkspace(db, workspace, 'ana');
    expect(await holds()).toBe(false);
  });

  test.each(Object.keys(QUOTES))('%s that quotes an asset id neither keeps the asset nor erases it', async (name) => {
    const { shared, alone } = cases.get(name);
    await shared.first.erase();
    await alone.second.erase();
    expect([await shared.holds(), await alone.holds()]).toEqual([false, true]);
  });

  test("a project's export is erased with it, and an import of the same name is not", async () => {
    const { first, holds, exported, imported } = cases.get('export');
    await first.erase();
    expect([await holds(exported), await holds(imported)]).toEqual([false, true]);
  });
});

describe('as things change', () => {
  let db;
  beforeAll(async () => {
    db = openDatabase(await createDatabase());
  });
  afterAll(() => db.close());

  test('an asset that was revised out of a plan is not erased with the project', async () => {
    const { asset, first, holds } = await openWorkspace(db, 'revised');
    await first.plan({ input: { source: { asset } } });
    await first.plan({ input: {} });
    await first.erase();
    expect(await holds()).toBe(true);
  });

  test('whatever is erased with an asset, a run or a project is found by an index', async () => {
    const unindexed = await db.rows`
      select conname from pg_constraint
      where confrelid in ('assets'::regclass, 'runs'::regclass, 'projects'::regclass) and conrelid <> 'ledger'::regclass
        and not exists (select from pg_index where indrelid = conrelid and indkey[0] = conkey[1])`;
    expect(unindexed).toEqual([]);
  });

  test('a logo that the brand has given up is no longer kept for it', async () => {
    const { asset, first, holds } = await openWorkspace(db, 'rebranded');
    await first.place();
    await first.brand({ logo: asset });
    await first.brand({});
    await first.erase();
    expect(await holds()).toBe(false);
  });

  test('a save that is still committing when the erasure begins keeps its asset', async () => {
    const { asset, first, second, holds } = await openWorkspace(db, 'racing');
    await first.place();
    let erasing;
    await db.transaction(async (tx) => {
      await tx.run`
        insert into revisions (project_id, number, author, summary, commands, timeline, hash, diff)
        values (${second.id}, 1, 'ana', '', ${json([{ items: [{ asset }] }])}, '{}', '', '{}')`;
      erasing = first.erase();
      const blocked = () =>
        db.run`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
      await expect.poll(blocked).toBe(1);
    });
    await erasing;
    expect(await holds()).toBe(true);
  });

  test('a playback expires unless it was used as material', async () => {
    const [watched, used] = [await openWorkspace(db, 'watched'), await openWorkspace(db, 'used')];
    await noteExport(db, 'watched', watched.first.id, watched.asset);
    await watched.second.script('generate.image', { prompt: watched.asset });
    await used.first.place();
    await db.run`update assets set unlisted = true, created_at = now() - interval '1 day' where workspace_id in ('watched', 'used')`;
    await expireUnlisted(db);
    expect([await watched.holds(), await used.holds()]).toEqual([false, true]);
  });
});
