import { afterAll, beforeAll, inject } from 'vitest';
import { renderTimeline } from '../../activities/render/render.ts';
import { withPrepared } from '../../adapters/import/prepare.ts';
import { framesPerSecond, snap, toSeconds } from '../../domain/time.ts';
import { openDatabase } from '../../store/db.ts';
import { saveAsset } from '../../store/projects/assets.ts';
import { createWorkspace } from '../../store/workspaces/workspaces.ts';
import { openMediaKit } from '../support/media.ts';
import { createDatabase } from '../support/studio.ts';
import { clip, timelineOf } from '../support/timelines.ts';

/** A media kit whose files are imported into a library and played from it, as a worker plays them. */
export function openLibrary() {
  const kit = openMediaKit(inject('settings').programs);
  const services = { ...kit.services, db: undefined };
  let renders = 0;
  beforeAll(async () => {
    services.db = openDatabase(await createDatabase());
    await createWorkspace(services.db, 'library', 0);
  });
  afterAll(() => services.db.close().finally(kit.close));

  async function imported(made) {
    const asset = await kit.asset(await made);
    await saveAsset(services.db, 'library', asset);
    return asset;
  }

  /** Renders an asset from a time to its end, in a project of its own size and rate. */
  async function played(asset, from = 0) {
    const { width = 32, height = 18, fps = { num: 30, den: 1 } } = asset.picture ?? {};
    const seconds =
      toSeconds(snap(asset.duration, fps)) - Math.round(from * framesPerSecond(fps)) / framesPerSecond(fps);
    const timeline = timelineOf([[clip(asset, 0, seconds, { from })]], { width, height, fps });
    const format = asset.picture ? 'mp4' : 'wav';
    const output = kit.pathOf(`played-${renders++}.${format}`);
    await withPrepared(services, [asset], {}, (assets) =>
      renderTimeline(services, { timeline, assets, format, output }),
    );
    return output;
  }

  return { ...kit, services, imported, played };
}

/** The times at which something starts, among values that come at a rate. It must have been off for a tenth of a second. */
export function onsets(values, rate, isOn) {
  const times = [];
  let last = -Infinity;
  for (const [at, value] of values.entries()) {
    if (!isOn(value)) continue;
    if (at - last > rate / 10 + 1) times.push(at / rate);
    last = at;
  }
  return times;
}
