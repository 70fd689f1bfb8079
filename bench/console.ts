import { availableParallelism, loadavg } from 'node:os';
import { median, quantile } from 'd3-array';
import { connect } from '../client/sdk.ts';
import { mainItems } from '../domain/timeline/timeline.ts';
import { openDatabase } from '../store/db.ts';
import { projectNamed, saveRevision } from '../store/projects.ts';
import { DESKTOP, launchBrowser, visit } from '../test/console/browser.ts';
import { openHome } from '../test/support/stack.ts';
import { ensureStack } from '../worker/stack/index.ts';

// The console over 100,000 runs, a 2,000-item timeline and a 1,000-shot film, each copied from a small real one.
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
    ...{ author: 'bench', summary: 'Fill' },
  });
  await Promise.all([greenlight.close(), db.close()]);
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

  async function scroll(step: string): Promise<string> {
    const gaps = await page.evaluate(`(async () => {
      const gaps = [];
      for (let last = performance.now(); gaps.length < 240; ) {
        ${step};
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps;
    })()`);
    const elements = await page.locator('*').count();
    return `frames while scrolling: median ${median(gaps).toFixed(0)} ms, p95 ${quantile(gaps, 0.95).toFixed(0)} ms; ${elements} elements`;
  }

  const down = 'scrollBy(0, 100)';
  console.log(`100,000 runs, filtered: ${await open('/runs?status=denied', '.row-link')}`);
  console.log(`100,000 runs: ${await open('/runs', '.row-link')}; ${await scroll(down)}`);
  console.log(`1,000 shots: ${await open(`/runs/${film}/film`, '.tile')}; ${await scroll(down)}`);
  const opened = await open('/project?name=long', '.clip');
  for (let zoom = 0; zoom < 6; zoom++) await page.keyboard.press('=');
  console.log(`2,000 items: ${opened}; ${await scroll(`document.querySelector('.tracks').scrollBy(100, 0)`)}`);
  console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, no GPU`);
} finally {
  await browser.close();
  await home.close();
}
