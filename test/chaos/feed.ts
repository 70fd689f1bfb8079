import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from '../../client/sdk.ts';
import { ensureStack } from '../../stack/index.ts';
import { followChangingFeed } from '../recipes/changing-feed.ts';
import { startFeedServer } from '../support/feed-server.ts';
import { openMediaKit } from '../support/media.ts';
import { seeded } from '../support/seeded.ts';
import { forgetUserSettings, kill, openHome } from '../support/stack.ts';

// A daily schedule over a changing feed, while its worker is killed with SIGKILL: at a random moment of each
// occurrence, and again as its first file arrives. It fails unless each new or changed row is made and delivered once.
const number = (byDefault) => ({ type: 'string', default: `${byDefault}` }) as const;
const { values } = parseArgs({ options: { days: number(10), rows: number(20), seed: number(1) } });
forgetUserSettings();

const shop = await startFeedServer();
const home = await openHome({ GREENLIGHT_MEDIA_ORIGIN: shop.url });
try {
  await home.cli(['up']);
  const settings = await ensureStack(home.env);
  const [greenlight, kit] = [await connect({ settings }), openMediaKit(settings.programs)];
  const photos = await Promise.all(
    ['red', 'green', 'blue'].map(async (colour) => readFile(await kit.image(`${colour}.png`, { colour }))),
  );
  const random = seeded(values.seed);
  let kills = 0;

  async function interrupt({ hasEnded, hasDelivered }) {
    for (const isTime of [
      (
        (at) => () =>
          Date.now() > at
      )(Date.now() + random() * 1500),
      hasDelivered,
    ]) {
      while (!isTime() && !hasEnded()) await sleep(2);
      if (hasEnded()) return;
      await kill(home.state().worker);
      kills++;
    }
  }
  const [days, rows] = [Number(values.days), Number(values.rows)];
  const { files } = await followChangingFeed({
    greenlight,
    shop,
    photos,
    folder: home.folder,
    days,
    rows,
    seed: values.seed,
    interrupt,
  });
  console.log(
    `${days} occurrences, ${kills} kills, ${files} files: each new or changed row was made and delivered once.`,
  );
  await greenlight.close();
  kit.close();
} finally {
  shop.close();
  await home.close();
}
