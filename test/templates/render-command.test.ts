import { once } from 'node:events';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { toSeconds } from '../../domain/time.ts';
import { builtFile } from '../../stack/paths.ts';
import { colourName, openMediaKit } from '../support/media.ts';
import { openHome } from '../support/stack.ts';

const kit = openMediaKit(inject('settings').programs);
const [html, photo] = [kit.pathOf('card.html'), kit.pathOf('photo.png')];
const card = (background) =>
  `<body style="background: ${background}"><img src="{{photo}}" style="display: block; width: 100%; height: 50%">`;
const render = (out, ...more) => ['template', 'render', html, '--size', '64x64', '--out', kit.pathOf(out), ...more];

let home;
beforeAll(async () => {
  home = await openHome({ GREENLIGHT_FFMPEG: inject('settings').programs.ffmpeg });
  await Promise.all([writeFile(html, card('red')), kit.image('photo.png', { colour: 'blue' })]);
});
afterAll(() => Promise.all([home.close(), kit.close()]));

test('a file becomes a video with no service started', async () => {
  const { stdout } = await home.cli(
    render('card.mp4', '--set', `photo=${photo}`, '--seconds', '0.5', '--fps', '24', '--json'),
  );

  const { path } = JSON.parse(stdout);
  const [{ duration, picture }, frame] = await Promise.all([kit.asset(path), kit.frameAt(path, 0.2)]);
  expect([toSeconds(duration), picture.width, picture.fps.num]).toEqual([0.5, 64, 24]);
  expect([frame.at(0.5, 0.2), frame.at(0.5, 0.8)].map(colourName)).toEqual(['blue', 'red']);
  expect(await readdir(home.folder)).toEqual([]);
});

test('an input is never replaced', async () => {
  const before = await readFile(photo);

  expect(await home.cli(render('photo.png', '--set', `photo=${photo}`))).toMatchObject({ exitCode: 2 });
  expect(await readFile(photo)).toEqual(before);
});

test('with --watch, a mistake is reported and the next save is drawn', async () => {
  const command = execa(process.execPath, [builtFile('cli.js'), ...render('card.png', '--watch')], {
    env: home.env,
    reject: false,
  });
  async function save(text, stream) {
    const said = once(stream, 'data');
    await writeFile(`${html}.new`, text);
    await rename(`${html}.new`, html);
    return String(await said);
  }
  try {
    await once(command.stdout, 'data');
    expect(await save(card('reed'), command.stderr)).toContain('Line 1 of the template');
    await save(card('blue'), command.stdout);
  } finally {
    command.kill('SIGINT');
  }

  const pixel = await sharp(kit.pathOf('card.png')).extract({ left: 5, top: 60, width: 1, height: 1 }).raw().toBuffer();
  expect([colourName([...pixel]), (await command).exitCode]).toEqual(['blue', 0]);
});
