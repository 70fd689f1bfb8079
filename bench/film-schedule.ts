import { parseArgs } from 'node:util';
import { findPrograms } from '../stack/index.ts';
import { startFalDouble } from '../test/support/fal-double.ts';
import { machine, openFilmStack } from './support/films.ts';

// An 8-shot 720p video film on the fal double, at several provider limits, against the best possible schedule.
const { values } = parseArgs({
  options: { limits: { type: 'string', default: '10,4,2,1' }, 'job-seconds': { type: 'string', default: '20' } },
  strict: false,
});
const jobSeconds = Number(values['job-seconds']);
/** A style reference, then a keyframe, then its clip. */
const LONGEST_CHAIN = 3;
const script = Array.from({ length: 8 }, (_, index) => `[View ${index + 1} of a bakery] This is line ${index + 1}.`);

for (const limit of String(values.limits).split(',').map(Number)) {
  const fal = await startFalDouble(await findPrograms(), { jobMs: jobSeconds * 1000 });
  const stack = await openFilmStack({ ...fal.env, GREENLIGHT_PROVIDER_LIMIT: String(limit) });
  // The double's pictures are tiny unless told otherwise, and would be too easy to check and encode.
  const enlarging = setInterval(() => {
    for (const { product } of fal.jobs()) if (product?.size) product.size = '1280x720';
  }, 200);
  try {
    const seconds = await (await stack.plan({ script: script.join('\n'), seconds: 40, tier: 'video' })).produce();
    const jobs = fal.bill();
    const best = Math.max(LONGEST_CHAIN, Math.ceil(jobs.length / limit)) * jobSeconds;
    const buying =
      (Math.max(...jobs.map(({ endsAt }) => endsAt)) - Math.min(...jobs.map(({ sentAt }) => sentAt))) / 1000;
    console.log(
      `Limit ${limit}: ${seconds.toFixed(1)} s for ${jobs.length} jobs, ${(seconds / best).toFixed(2)}x the best ` +
        `possible ${best} s (first job to last: ${buying.toFixed(1)} s); ${machine()}`,
    );
  } finally {
    clearInterval(enlarging);
    await stack.close();
    await fal.close();
  }
}
