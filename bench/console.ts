import { availableParallelism, loadavg } from 'node:os';
import { median, quantile } from 'd3-array';
import { connect } from '../client/sdk.ts';
import { mainItems } from '../domain/timeline/timeline.ts';
import { ensureStack } from '../stack/index.ts';
import { openDatabase } from '../store/db.ts';
import { projectNamed, saveRevision } from '../store/projects/projects.ts';
import { DESKTOP, launchBrowser, visit } from '../test/console/browser.ts';
import { makeLongTalk } from '../test/support/long-talk.ts';
import { openMediaKit } from '../test/support/media.ts';
import { openHome } from '../test/support/stack.ts';

// The console over 100,000 runs, a 2,000-item timeline and a 1,000-shot film, each copied from a small real one,
// and over a transcript of three hours.
const home = await openHome();
const browser = await launchBrowser();

async function fill(): Promise<string> {
  const settings = await ensureStack(home.env);
  const [greenlight, db] = [await connect({ settings }), openDatabase(settings.databaseUrl)];
  const input = { about: 'kites', shots: 1, seconds: 3, resolution: 180, narration: false, music: false };
  const { id: run } = await greenlight.startRun({ request: 'A film', steps: [{ tool: 'film.produce', input }] });
  const { plan } = await greenlight.waitForRun({ run });
  await greenlight.decide({ run, decision: 'approve', planHash: plan.hash });
  const [made] = (await greenlight.waitForRun({ run })).projects;

  await db.run`insert into film_shots select film_id, n, shot, state, encoded from film_shots, generate_series(2, 1000) n`;
  await db.run`
    insert into film_takes select film_id, n, part, take, need, credits, state, asset_id, verdict
    from film_takes, generate_series(2, 1000) n where shot = 1`;
  await db.run`
    insert into runs (id, workspace_id, project_id, chain, root_id, request, inputs, status, plans, created_at, ended_at)
    select 'run_' || n, workspace_id, project_id, 'run_' || n, 'run_' || n, 'Request ' || n, inputs,
      case when n % 100 = 0 then 'denied' else status end, plans, now() - n * interval '1 min', now() - n * interval '1 min'
    from runs, generate_series(1, 100000) n`;
  await db.run`analyze`;

  const { workspace } = await db.one`select workspace_id as workspace from runs where id = ${run}`;
  const { timeline } = await projectNamed(db, workspace, made);
  const [clip] = mainItems(timeline);
  const items = Array.from({ length: 2000 }, (_, n) => ({ ...clip, id: `clip-${n}`, start: n * clip.duration }));
  await greenlight.putProject({ project: 'long' });
  await saveRevision(db, await projectNamed(db, workspace, 'long'), {
    commands: [{ type: 'restore', timeline: { ...timeline, tracks: [{ ...timeline.tracks[0], items }] } }],
    author: 'bench',
    summary: 'Fill',
  });
  const kit = openMediaKit(settings.programs);
  const talk = await greenlight.importFiles({ paths: await makeLongTalk(kit) });
  await greenlight.putProject({ project: 'talk', media: talk.map(({ id }) => id) });
  await Promise.all([greenlight.close(), db.close(), kit.close()]);
  return run;
}

try {
  const { signIn } = await home.json(['up']);
  const film = await fill();
  const page = await browser.newPage({ viewport: DESKTOP });
  await page.goto(signIn);

  /** From following a link to the first row, inside the page, so that no round trip to the browser is counted. */
  async function open(path: string, selector: string): Promise<string> {
    const times = [];
    for (let round = 0; round < 5; round++) {
      await page.goto(new URL('/recipes', signIn).href);
      await page.getByText('No recipes yet').waitFor();
      const started = await page.evaluate('performance.now()');
      await visit(page, path);
      const shown = await page.waitForFunction((row) => document.querySelector(row) && performance.now(), selector);
      times.push((await shown.jsonValue()) - started);
    }
    return `opens in ${median(times).toFixed(0)} ms`;
  }

  /** 100 pixels a frame. A list that had to wait for its rows would cover less than 24,000. */
  async function scroll(scroller: string, axis: 'scrollTop' | 'scrollLeft'): Promise<string> {
    const { gaps, pixels } = await page.evaluate(`(async () => {
      const [gaps, scroller] = [[], document.querySelector('${scroller}')];
      scroller.${axis} = 0;
      for (let last = await new Promise(requestAnimationFrame); gaps.length < 240; ) {
        scroller.${axis} += 100;
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return { gaps, pixels: scroller.${axis} };
    })()`);
    const [middle, high, worst] = [0.5, 0.95, 1].map((share) => quantile(gaps, share).toFixed(0));
    const elements = await page.locator('*').count();
    return `frames: median ${middle} ms, p95 ${high} ms, worst ${worst} ms over ${pixels} px; ${elements} elements`;
  }

  /** From the key to the timeline that the server has rehearsed. */
  async function edit(): Promise<string> {
    const times = [];
    for (let round = 1; round <= 5; round++) {
      await page.locator('.clip').nth(15).click();
      const started = await page.evaluate('performance.now()');
      await page.keyboard.press('Delete');
      const shown = await page.waitForFunction(
        (text) => document.querySelector('.timeline-tools').textContent.includes(text) && performance.now(),
        `${(2000 - round).toLocaleString('en')} items`,
      );
      times.push((await shown.jsonValue()) - started);
    }
    return `a hand edit shows in ${median(times).toFixed(0)} ms`;
  }

  /** From the press on its tab to its first sentence. */
  async function openTranscript(): Promise<string> {
    const times = [];
    for (let round = 0; round < 5; round++) {
      await page.goto(new URL('/project?name=talk', signIn).href);
      const started = await page.getByRole('button', { name: 'Transcript' }).evaluate((tab) => {
        tab.click();
        return performance.now();
      });
      const shown = await page.waitForFunction(() => document.querySelector('.sentence') && performance.now());
      times.push((await shown.jsonValue()) - started);
    }
    return `opens in ${median(times).toFixed(0)} ms`;
  }

  async function idle(): Promise<string> {
    const times = [];
    page.on('requestfinished', (request) => times.push(request.timing().responseEnd));
    await page.waitForTimeout(10_000);
    return `${times.length} reads in 10 s, median ${median(times).toFixed(0)} ms each`;
  }

  console.log(`100,000 runs, filtered: ${await open('/runs?status=denied', '.row-link')}`);
  console.log(`100,000 runs: ${await open('/runs', '.row-link')}; ${await scroll('html', 'scrollTop')}`);
  console.log(`1,000 shots: ${await open(`/runs/${film}/film`, '.tile')}; ${await scroll('html', 'scrollTop')}`);
  console.log(`27,000 words: ${await openTranscript()}; ${await scroll('.transcript > section', 'scrollTop')}`);
  const opened = await open('/project?name=long', '.clip');
  for (let zoom = 0; zoom < 6; zoom++) await page.keyboard.press('=');
  console.log(`2,000 items: ${opened}; ${await scroll('.tracks', 'scrollLeft')}; ${await edit()}`);
  // Its thumbnails come in first.
  await page.waitForTimeout(2000);
  console.log(`That project, left open: ${await idle()}`);
  console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, no GPU`);
} finally {
  await browser.close();
  await home.close();
}
