import assert from 'node:assert/strict';
import { mkdir, readdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../support/seeded.ts';

/** Only a row's photo is bought from. Its length stands for any other change. */
export const AD = `
name: ad
slots: { name: {}, photo: { type: media }, seconds: { type: number, default: 0.2 } }
steps:
  - { tool: timeline.add, input: { source: "{{photo}}", seconds: "{{seconds}}" } }
  - { tool: timeline.resize, input: { width: 160, height: 90 } }
  - { tool: generate.image, input: { prompt: "{{name}}" } }
  - { tool: export.render, input: { shapes: ["16:9", "1:1"] } }`;

/**
 * Runs a daily schedule over a feed that changes each day, with `interrupt` called during each occurrence. A consumer
 * takes every file away as it appears, so one that is delivered twice is seen twice.
 */
export async function followChangingFeed({ greenlight, shop, photos, folder, days, rows, seed, interrupt }) {
  const random = seeded(seed);
  const [inbox, taken] = [join(folder, 'inbox'), join(folder, 'taken')];
  await Promise.all([mkdir(inbox, { recursive: true }), mkdir(taken, { recursive: true })]);
  const products = new Map();
  const add = () => products.set(`p${products.size}`, { seconds: 0.2, photo: 0 });
  function publish() {
    for (const [id, { photo }] of products) shop.files.set(`/${id}.png`, photos[photo % photos.length]);
    const lines = [...products].map(([id, { seconds }]) => `${id},${seed} ${id},${shop.url}/${id}.png,${seconds}`);
    shop.files.set('/feed.csv', ['id,name,photo,seconds', ...lines.sort(() => random() - 0.5)].join('\n'));
  }
  let arrivals = 0;
  async function collect(into) {
    for (const name of (await readdir(inbox)).filter((each) => each.endsWith('.mp4'))) {
      await rename(join(inbox, name), join(taken, `${arrivals++} ${name}`));
      into.push(name);
    }
  }

  while (products.size < rows) add();
  publish();
  await greenlight.addRecipe({ yaml: AD });
  const terms = { every: '1d', each: 'all', budget: 1000, monthly: 100_000, confirm: true };
  const out = join(inbox, '{id}-{shape}.mp4');
  const { id: schedule } = await greenlight.createSchedule({
    recipe: 'ad',
    feed: `${shop.url}/feed.csv`,
    out,
    ...terms,
  });

  let [due, price] = [[...products.keys()], 0];
  for (let day = 1; day <= days; day++) {
    const { id: run } = await greenlight.triggerSchedule({ schedule });
    const arrived = [];
    let ended;
    const ending = greenlight.waitForRun({ run, untilEnded: true }).then((view) => (ended = view));
    const interrupting = interrupt({ hasEnded: () => Boolean(ended), hasDelivered: () => arrived.length > 0 });
    while (!ended) await Promise.all([collect(arrived), sleep(10)]);
    await Promise.all([ending, interrupting, collect(arrived)]);

    assert.equal(ended.status, 'completed', `Day ${day}: ${ended.failure?.reason ?? ended.plan?.blockers}`);
    assert.deepEqual(arrived.sort(), due.flatMap((id) => [`${id}-16x9.mp4`, `${id}-1x1.mp4`]).sort());
    const manifest = JSON.parse(await readFile(join(inbox, 'ad.manifest.json'), 'utf8'));
    assert.deepEqual(
      manifest.rows.map(({ id, files }) => `${id} ${files.length}`).sort(),
      [...products.keys()].map((id) => `${id} 2`).sort(),
    );
    price ||= ended.spent / rows;
    assert.equal(
      (await greenlight.getSchedule({ schedule })).spent,
      price * products.size,
      'Each product is paid for once',
    );

    // One row changes a cell, one gets another photo behind the same URL, and one is new.
    const [edited, reshot] = [...products.keys()].sort(() => random() - 0.5);
    products.get(edited).seconds = products.get(edited).seconds === 0.2 ? 0.3 : 0.2;
    products.get(reshot).photo++;
    if (day === days) break;
    add();
    due = [edited, reshot, `p${products.size - 1}`];
    publish();
  }
  assert.deepEqual(await greenlight.verify(), { ok: true, problems: [] });
  return { schedule, inbox, files: arrivals };
}
