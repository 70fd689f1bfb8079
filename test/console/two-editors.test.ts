import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Problem } from '../../client/http.ts';
import { repeatableWrites } from '../../console/data/repeatable-writes.ts';
import { add, nudge, remove, resize, split } from '../../console/projects/edits.ts';
import { toInput, unsavedEdits } from '../../console/projects/unsaved-edits.ts';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';

const FPS = 10;
const studio = await openStudio();
const [api, kit, user] = [await openApi(studio), openMediaKit(studio.settings.programs), await studio.workspace()];
afterAll(async () => {
  await Promise.all([api.stop(), kit.close()]);
  await studio.close();
});
const clip = (hue) =>
  kit.make(`${hue}.mp4`, ['-f', 'lavfi', '-i', `testsrc2=s=32x18:r=${FPS}:d=3,hue=h=${hue}`, '-pix_fmt', 'yuv420p']);
const media = await user.imported(...(await Promise.all([0, 120, 240].map(clip))));
await studio.db.run`update workspaces set rates = '{"requests": 1000000}'`;
const members = await Promise.all(['ana', 'ben'].map((name) => api.member(user, 'editor', name)));

const clipsOf = ({ tracks }) => tracks[0].items;

/** Each frame of footage that a timeline plays, and a mark for each clip. It knows nothing of digests. */
const contentsOf = (timeline) =>
  clipsOf(timeline).flatMap(({ source, seconds }) => [
    'a clip',
    ...Array.from(
      { length: Math.round(seconds * FPS) },
      (_, n) => `${source.asset} ${Math.round(source.start * FPS) + n}`,
    ),
  ]);

/** What the pairs of timelines, each before and after, add and take away in all. */
function netChange(pairs) {
  const counts = new Map();
  for (const pair of pairs)
    for (const [side, by] of [-1, 1].entries())
      for (const each of contentsOf(pair[side])) counts.set(each, (counts.get(each) ?? 0) + by);
  return Object.fromEntries([...counts].filter(([, count]) => count !== 0));
}

function editOn(timeline, { how, which, frames }) {
  const clips = clipsOf(timeline);
  const [item, by] = [clips[which % clips.length], frames / FPS];
  if (!item || how === 'add') return add(media[which % media.length]);
  return {
    trimStart: resize(item, 'start', -by),
    trimEnd: resize(item, 'end', -by),
    pullStart: resize(item, 'start', by),
    pullEnd: resize(item, 'end', by),
    split: split(item, item.start + by),
    remove: remove([item]),
    move: nudge(timeline, item, frames % 2 ? 1 : -1),
  }[how];
}

const storage = () => {
  const values = new Map();
  return {
    getItem: (name) => values.get(name) ?? null,
    setItem: (...pair) => values.set(...pair),
    removeItem: (name) => values.delete(name),
  };
};

/** One person's browser: the console's own draft and write logic, over a line that the test can break. */
function openEditor(member, project, tally) {
  let [tab, unsaved, head] = [storage(), null, 1];
  let [line, delayed] = ['good', []];
  const seen = new Map();

  async function call(name, input, { headers } = {}) {
    const { status, body } = await member(`POST /v1/operations/${name}`, { project, ...input }, headers);
    if (status >= 400) throw new Problem(status, body);
    return body;
  }
  async function overLine(...request) {
    if (line === 'good') return call(...request);
    if (line === 'request delayed') delayed.push(request);
    if (line.startsWith('reply lost')) await call(...request).catch(() => {});
    if (line === 'reply lost once') line = 'good';
    throw new TypeError('Failed to fetch');
  }
  const preview = (revision, edits) => call('previewEdits', { revision, edits });
  const draft = () =>
    unsavedEdits(
      { get: () => structuredClone(unsaved), set: (value) => (unsaved = value) },
      { preview, save: (input) => repeatableWrites(tab, overLine, [0])('saveEdits', input) },
    );
  const onScreen = async () =>
    unsaved ? (await preview(unsaved.base, toInput(unsaved.edits))).timeline : call('getTimeline', { revision: head });
  const refused = (error) => {
    if (!(error instanceof Problem) || error.status === 500) throw error;
  };

  async function look() {
    head = (await call('getProjectHead')).revision;
  }
  return {
    seen,
    toldSaved: new Set(),
    discard: () => draft().discard(),
    undo: () => draft().undo(),
    look,
    /** A new tab has lost the keys of its unanswered writes. */
    async reload({ newTab }) {
      if (newTab) tab = storage();
      await look();
    },
    async edit(choice) {
      const [before, had] = [await onScreen(), unsaved?.edits.length ?? 0];
      const edit = editOn(before, choice);
      if (edit)
        await draft()
          .add(unsaved?.base ?? head, [edit])
          .catch(refused);
      const made = unsaved?.edits[had];
      if (made) seen.set(made.id, [before, await onScreen()]);
    },
    async save({ fault }) {
      const ids = unsaved?.edits.map(({ id }) => id) ?? [];
      line = fault;
      const saved = await draft().save().catch(refused);
      if (!saved) return;
      for (const id of ids) this.toldSaved.add(id);
      await look();
    },
    /** "Move onto", or "Keep the other edits" once the conflicts have been shown. */
    async move() {
      await look();
      if (!unsaved || unsaved.base === head) return;
      const { edits } = unsaved;
      const onHead = await preview(head, toInput(edits));
      const shown = [...onHead.conflicts, ...onHead.applied.map(({ id }) => id)];
      const vanished = edits.filter(({ id }) => !shown.includes(id));
      for (const { id } of vanished) this.toldSaved.add(id);
      tally.conflicts += onHead.conflicts.length;
      tally.merged += onHead.applied.length;
      tally.foundSaved += vanished.length;
      draft().moveOnto(head, edits, onHead);
    },
    /** Requests that were thought lost arrive after all, and at once. */
    deliver: () => Promise.all(delayed.splice(0).map((request) => call(...request).catch(refused))),
  };
}

const moveOf = (act, fields = {}) => fc.record({ act: fc.constant(act), who: fc.nat(1), ...fields });
const anyMove = fc.oneof(
  {
    weight: 8,
    arbitrary: moveOf('edit', {
      how: fc.constantFrom('split', 'trimEnd', 'trimStart', 'pullEnd', 'pullStart', 'remove', 'move', 'add'),
      which: fc.nat(5),
      frames: fc.integer({ min: 1, max: 8 }),
    }),
  },
  {
    weight: 6,
    arbitrary: moveOf('save', {
      fault: fc.constantFrom('good', 'reply lost once', 'reply lost', 'request lost', 'request delayed'),
    }),
  },
  { weight: 4, arbitrary: moveOf('move') },
  { weight: 2, arbitrary: moveOf('reload', { newTab: fc.boolean() }) },
  ...['undo', 'discard', 'deliver', 'look'].map((act) => ({ weight: 1, arbitrary: moveOf(act) })),
);

test('whatever two editors do over a bad line, each saved edit is applied once, and does what its author saw', async () => {
  const tally = { projects: 0, saved: 0, conflicts: 0, merged: 0, foundSaved: 0 };
  const property = fc.asyncProperty(fc.array(anyMove, { maxLength: 40, size: 'max' }), async (moves) => {
    const project = `project ${tally.projects++}`;
    await user.putProject({ project, media });
    const editors = members.map((member) => openEditor(member, project, tally));
    for (const move of moves) await editors[move.who][move.act](move);
    for (const editor of editors) {
      await editor.move();
      await Promise.all([editor.save({ fault: 'good' }), editor.deliver()]);
    }

    const revisions = await studio.db.rows`
      select number, edits from revisions join projects on id = project_id where name = ${project} and number > 1 order by number`;
    const saved = revisions.flatMap(({ edits }) => edits);
    expect(new Set(saved).size).toBe(saved.length);
    expect(saved).toEqual(expect.arrayContaining(editors.flatMap(({ toldSaved }) => [...toldSaved])));
    const seen = new Map(editors.flatMap((editor) => [...editor.seen]));
    for (const { number, edits } of revisions) {
      const happened = await Promise.all(
        [number - 1, number].map((revision) => user.getTimeline({ project, revision })),
      );
      expect(netChange([happened])).toEqual(netChange(edits.map((id) => seen.get(id))));
    }
    tally.saved += saved.length;
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 23), numRuns: Number(process.env.RUNS ?? 25) });

  for (const count of Object.values(tally)) expect(count).toBeGreaterThan(0);
});

/** Two editors on a project whose first clip has lost its last second. */
async function twoEditors(project) {
  await user.putProject({ project, media });
  const tally = { conflicts: 0, merged: 0, foundSaved: 0 };
  const [ana, ben] = members.map((member) => openEditor(member, project, tally));
  await ana.edit({ how: 'trimEnd', which: 0, frames: 10 });
  await ana.save({ fault: 'good' });
  await ben.look();
  async function anaThenBen() {
    await ana.save({ fault: 'good' });
    await ben.move();
    await ben.save({ fault: 'good' });
    return { ...tally, seconds: (await user.getProject({ project })).items.map(({ seconds }) => seconds) };
  }
  return { ana, ben, anaThenBen };
}

test('lengthening a clip conflicts with a trim of it that was saved meanwhile', async () => {
  const { ana, ben, anaThenBen } = await twoEditors('lengthened');
  await ben.edit({ how: 'pullEnd', which: 0, frames: 5 });
  await ana.edit({ how: 'trimEnd', which: 0, frames: 10 });

  expect(await anaThenBen()).toMatchObject({ conflicts: 1, seconds: [1, 3, 3] });
});

test('a split and a deletion never fall on other footage once an earlier clip is trimmed', async () => {
  const { ana, ben, anaThenBen } = await twoEditors('shifted');
  await ben.edit({ how: 'split', which: 1, frames: 10 });
  await ben.edit({ how: 'remove', which: 1 });
  await ana.edit({ how: 'trimEnd', which: 0, frames: 10 });

  expect(await anaThenBen()).toMatchObject({ conflicts: 2, seconds: [1, 3, 3] });
});

test('an edit of the second half of a split moves onto a revision that split another clip', async () => {
  const { ana, ben, anaThenBen } = await twoEditors('split');
  await ben.edit({ how: 'split', which: 2, frames: 10 });
  await ben.edit({ how: 'trimEnd', which: 3, frames: 5 });
  await ana.edit({ how: 'split', which: 0, frames: 5 });

  expect(await anaThenBen()).toMatchObject({ conflicts: 0, seconds: [0.5, 1.5, 3, 1, 1.5] });
});
