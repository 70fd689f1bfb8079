import { EventEmitter, once } from 'node:events';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';
import { DESKTOP, fillAsTyped, inFirefox, launchBrowser } from './browser.ts';

export const TINY_FILM = {
  tool: 'film.produce',
  input: { about: 'kites', shots: 1, seconds: 3, resolution: 180, narration: false, music: false },
};

/** For a test that uses touch or `holdAnswers`. Over BiDi, Playwright has no swipe, and cannot read a request's body. */
export const chromiumTest = test.skipIf(inFirefox);

/** What a person does on a page. */
function handsOn(page) {
  const button = (name, within = page) => within.getByRole('button', { name, exact: typeof name === 'string' });
  const requestBox = page.getByRole('textbox', { name: 'Request' });
  /** From a clip's start, body or end, by a share of the clip's width. */
  async function stroke(name, grip, share) {
    const { x, y, width } = await button(name).boundingBox();
    const from = x + { start: 3, body: width / 2, end: width - 3 }[grip];
    return [from, from + share * width, y + 10];
  }
  return {
    button,
    requestBox,
    shows: (text) => page.getByText(text).first().waitFor(),
    async say(request, how = 'Send') {
      await requestBox.fill(request);
      await button(how).click();
    },
    /** Lets the server answer an operation, but keeps the answers from the page until `release` is called. */
    async holdAnswers(operation) {
      const events = new EventEmitter();
      const [answered, released] = [once(events, 'answer'), once(events, 'release')];
      await page.route(`**/operations/${operation}`, async (route) => {
        const response = await route.fetch();
        events.emit('answer');
        await released;
        await route.fulfill({ response });
      });
      return { answered, release: () => events.emit('release') };
    },
    async choose(name, files) {
      // Over BiDi, an input reports its file dialog only the first time.
      if (inFirefox) {
        await button(name).click({ trial: true });
        return button(name).locator('xpath=following-sibling::input[1]').setInputFiles(files);
      }
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(name).click()]);
      await chooser.setFiles(files);
    },
    /** Opens a dialog, fills its fields by their labels, and submits it. */
    async submit(opener, fields = {}) {
      await (opener.click ? opener : button(opener)).click();
      const dialog = await page.getByRole('dialog').elementHandle();
      for (const [label, value] of Object.entries(fields)) {
        const field = page.getByRole('dialog').getByLabel(label);
        if (value.option) await field.selectOption(value.option);
        else await (value.buffer ? field.setInputFiles(value) : field.fill(value));
      }
      await page.getByRole('dialog').locator('[type=submit]').click();
      await dialog.waitForElementState('hidden');
    },
    async drag(...how) {
      const [from, to, y] = await stroke(...how);
      await page.mouse.move(from, y);
      await page.mouse.down();
      await page.mouse.move(to, y, { steps: 3 });
      await page.mouse.up();
    },
    async swipe(...how) {
      const [from, to, y] = await stroke(...how);
      const device = await page.context().newCDPSession(page);
      const touch = (type, ...xs) =>
        device.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x) => ({ x, y })) });
      await touch('touchStart', from);
      for (const x of [(from + to) / 2, to]) await touch('touchMove', x);
      await touch('touchEnd');
    },
  };
}

/** A studio, its API and a browser, shared by the tests of one file. */
export async function openConsole(env = {}) {
  const [studio, browser] = await Promise.all([openStudio(env), launchBrowser()]);
  const [api, kit] = [await openApi(studio), openMediaKit(studio.settings.programs)];
  const clip = (name, colour) =>
    kit.make(name, ['-f', 'lavfi', '-i', `testsrc2=s=160x90:r=10:d=2,hue=h=${colour}`, '-pix_fmt', 'yuv420p']);
  const clips = await Promise.all([clip('dawn.mp4', 0), clip('dusk.mp4', 120)]);
  afterAll(async () => {
    await Promise.all([browser.close(), api.stop(), kit.close()]);
    await studio.close();
  });

  /** A browser that is signed out. A script error, or anything that the content policy blocks, fails the test. */
  async function openPage(options = {}) {
    const page = await browser.newPage({ viewport: DESKTOP, reducedMotion: 'reduce', ...options });
    if (inFirefox) fillAsTyped(page);
    const faults = [];
    page.setDefaultTimeout(40_000);
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('dialog', (dialog) => faults.push(`A script ran: ${dialog.message()}`));
    page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    onTestFinished(async () => {
      if (!page.isClosed()) await page.unrouteAll({ behavior: 'ignoreErrors' });
      await page.close();
      expect(faults).toEqual([]);
    });
    return Object.assign(page, { faults }, handsOn(page));
  }

  async function signedIn(user, { origin = api.url, member = undefined, ...options } = {}) {
    const page = await openPage(options);
    await page.goto(origin + (await user.createSignInLink({ member })).url);
    await page.getByRole('heading', { name: 'Projects' }).waitFor();
    return page;
  }

  /** A workspace with the project "day", which holds both clips. */
  async function withClips() {
    const user = await studio.workspace();
    await user.putProject({ project: 'day', media: await user.imported(...clips) });
    const names = async (project = 'day') => (await user.getProject({ project })).items.map(({ name }) => name);
    return { ...user, names };
  }

  return { studio, api, clips, openPage, signedIn, withClips };
}
