import { parseArgs } from 'node:util';
import { DESKTOP, launchBrowser } from '../test/console/browser.ts';
import { seeded } from '../test/support/seeded.ts';
import { EVERY_CLIP, longRecording, pieceOptions, putCutProject } from './support/long-piece.ts';
import { machine, median, openBenchStack } from './support/studio.ts';

// From a press of Play, or a seek, to the first frame that the browser shows, on a project of which nothing is rendered.
const MOST_MS = 2000;
const { values } = parseArgs({
  options: { ...pieceOptions(60, '1920x1080'), seeks: { type: 'string', default: '7' } },
});
const { home, greenlight, kit, close } = await openBenchStack();
const browser = await launchBrowser();

try {
  const [{ id }] = await greenlight.importFiles({ paths: [await longRecording(kit, values)] });
  await putCutProject(greenlight, 'long', id);
  const { signIn } = await home.json(['up']);
  const page = await browser.newPage({ viewport: DESKTOP });
  page.setDefaultTimeout(120_000);
  await page.goto(signIn);
  await page.goto(new URL('/project?name=long', signIn).href);
  const [play, pause] = ['Play', 'Pause'].map((name) => page.getByRole('button', { name, exact: true }));
  await play.waitFor();

  async function untilShown(at: number, act: () => Promise<unknown>): Promise<number> {
    const start = performance.now();
    await act();
    await page.waitForFunction((at) => {
      const video = document.querySelector('.player video');
      return video?.readyState >= video?.HAVE_CURRENT_DATA && !video.seeking && Math.abs(video.currentTime - at) < 3;
    }, at);
    return performance.now() - start;
  }

  function report(what: string, times: number[]): void {
    console.log(`${what}: ${Math.round(median(times))} ms, and at worst ${Math.round(Math.max(...times))} ms`);
    if (Math.max(...times) > MOST_MS) process.exitCode = 1;
  }

  report('Play', [await untilShown(0, () => play.click())]);
  const [random, seeks] = [seeded(Number(values.seed)), []];
  let at = 0;
  for (let round = 0; round < Number(values.seeks); round++) {
    // It plays on meanwhile, so each seek meets a worker that is rendering ahead.
    await page.waitForTimeout(1500);
    at = Math.round(random() * (60 * Number(values.minutes) - 40));
    seeks.push(await untilShown(at, () => page.getByLabel('Playhead', { exact: true }).fill(String(at))));
  }
  report('A seek while playing', seeks);

  const now = () => page.locator('.player video').evaluate((video) => video.currentTime);
  const before = await now();
  await page.waitForTimeout(15_000);
  console.log(`It then played ${((await now()) - before).toFixed(1)} s in 15 s`);
  await pause.click();

  const [old, paused] = [await page.locator('.player video').elementHandle(), await now()];
  const steps = [{ tool: 'timeline.grade', input: { target: EVERY_CLIP, saturation: -0.5 } }];
  await greenlight.editProject({ project: 'long', steps });
  await page.waitForFunction((video) => !video.isConnected, old);
  report('After an edit to every clip', [await untilShown(paused, async () => {})]);
  console.log(machine());
} finally {
  await browser.close();
  await close();
}
