import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { median } from 'd3-array';
import { encodeAhead } from '../activities/render/render.ts';
import { connect } from '../client/sdk.ts';
import { assetIdsOf } from '../domain/timeline/timeline.ts';
import { openDatabase } from '../store/db.ts';
import { openFolderStorage } from '../store/media/storage.ts';
import { findAssets } from '../store/projects/assets.ts';
import { projectNamed } from '../store/projects/projects.ts';
import { createWorkspace } from '../store/workspaces/workspaces.ts';
import { machine, openFilmStack } from './support/films.ts';

// Approval to file for a 20-second draft; then a small film of one workspace, alone and beside another's huge one.
const stack = await openFilmStack();
const db = openDatabase(stack.settings.databaseUrl);
await createWorkspace(db, 'other', 1000);
const other = await connect({ settings: stack.settings, workspace: 'other' });

/** Each has a subject of its own, so that none is helped by the render cache. */
async function time(subjects: string[], input: object): Promise<string> {
  const times = [];
  for (const about of subjects) times.push(await (await stack.plan({ about, ...input }, other)).produce());
  return `${median(times)?.toFixed(1)} s (${times.map((each) => each.toFixed(1)).join(', ')}); ${machine()}`;
}

/** A finished film's pictures, encoded again in this process with an empty cache. */
async function bareEncode(project: string): Promise<string> {
  const { timeline } = await projectNamed(db, 'other', project);
  const assets = await findAssets(db, 'other', assetIdsOf(timeline));
  const storage = openFolderStorage(stack.settings.storageFolder);
  await rm(join(storage.cacheFolder, 'render'), { recursive: true });
  const start = performance.now();
  await encodeAhead({ ...stack.settings, storage }, { timeline, assets });
  return `${((performance.now() - start) / 1000).toFixed(1)} s`;
}

try {
  console.log(
    `20 s draft at 720p: ${await time(['our new bakery', 'our running shoes', 'a jazz festival'], { seconds: 20 })}`,
  );
  console.log(`Its bare encode: ${await bareEncode('A jazz festival')}`);

  const small = { seconds: 6, shots: 2, resolution: 180 };
  console.log(`Small film alone: ${await time(['a fox', 'an owl', 'a hare'], small)}`);
  const huge = await stack.plan({ about: 'rivers', shots: 500, seconds: 1000, resolution: 180 });
  huge.produce().catch(() => {});
  console.log(`Small film beside a 500-shot one: ${await time(['a dog', 'a cat', 'a horse'], small)}`);
  const { shots } = await stack.greenlight.getFilm({ run: huge.id });
  console.log(`The large film had made ${shots.filter(({ status }) => status === 'made').length} shots by then.`);
} finally {
  await Promise.all([other.close(), db.close()]);
  await stack.close();
}
process.exit();
