import axe from 'axe-core';
import { execa } from 'execa';
import { type Browser, chromium, type Page } from 'playwright-core';
import { findOrInstall, type ProgramSpec } from '../../stack/install.ts';

/** The whole browser builds a window with its toolbars for every page, which takes more work than the page does. */
const CHROMIUM: ProgramSpec = {
  name: 'chromium-headless-shell',
  setting: 'CHROMIUM',
  packages: { apt: 'chromium-headless-shell' },
  whyUnusable: async (path) =>
    /chrom/i.test((await execa(path, ['--version'])).stdout) ? undefined : 'is not Chromium',
};

const FIREFOX: ProgramSpec = {
  name: 'firefox-esr',
  setting: 'FIREFOX',
  // Firefox decodes H.264 and AAC with the system's libavcodec.
  packages: { apt: 'firefox-esr libavcodec-extra' },
  whyUnusable: async (path) =>
    /firefox/i.test((await execa(path, ['--version'])).stdout) ? undefined : 'is not Firefox',
};

/** `npm run test:firefox` sets it. */
export const inFirefox = process.env.TEST_BROWSER === 'firefox';

const NO_BACKGROUND_CONNECTIONS = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const [DESKTOP, PHONE] = [
  { width: 1360, height: 820 },
  { width: 390, height: 800 },
];

const launchChromium = async () =>
  chromium.launch({
    executablePath: await findOrInstall(CHROMIUM, process.env),
    args: [
      '--disable-gpu',
      '--use-fake-device-for-media-stream',
      '--use-fake-ui-for-media-stream',
      ...NO_BACKGROUND_CONNECTIONS,
    ],
  });

/**
 * This channel drives a stock Firefox, over WebDriver BiDi. `playwright-core-bidi` is Playwright 1.64: later ones open
 * each page with `emulation.setMediaFeaturesOverride`, which Firefox 153 does not have.
 */
const launchFirefox = async () =>
  (await import('playwright-core-bidi')).firefox.launch({
    channel: 'moz-firefox',
    executablePath: await findOrInstall(FIREFOX, process.env),
    firefoxUserPrefs: {
      // The tests reach loopback by its address, so this stops only Firefox's own background connections.
      'network.dns.disabled': true,
      'media.navigator.streams.fake': true,
      'media.navigator.permission.disabled': true,
      'media.autoplay.default': 0,
      'ui.prefersReducedMotion': 1,
    },
  });

export const launchBrowser = (): Promise<Browser> => (inFirefox ? launchFirefox() : launchChromium());

/** Over BiDi, `fill` assigns the field's value, which React takes for a change of its own. This has the browser insert the text. */
export function fillAsTyped(page: Page): void {
  const locators = Object.getPrototypeOf(page.locator('html'));
  locators.assign ??= locators.fill;
  locators.fill = async function (text: string) {
    const isTyped = await this.evaluate(({ type }) => !/range|date|time|month|color/.test(type));
    if (!isTyped) return this.assign(text);
    await this.selectText();
    await this.evaluate((_, words) => document.execCommand(words ? 'insertText' : 'delete', false, words), text);
  };
}

/** Goes to a page as a link inside the console does, with no reload. */
export const visit = (page: Page, path: string) => page.evaluate((to) => history.pushState(null, '', to), path);

export const settled = (page: Page) =>
  page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('.loading'));

/** What axe-core rates serious or critical on the page as it stands. */
export async function seriousFaults(page: Page): Promise<string[]> {
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const { violations } = (await page.evaluate(
    `axe.run({ resultTypes: ['violations'], preload: false })`,
  )) as axe.AxeResults;
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, any }) => `${page.url()} ${id}: ${html.slice(0, 120)} ${any[0]?.message ?? ''}`),
    );
}
