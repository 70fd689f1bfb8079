import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { sampleFrames } from '../../activities/films/frames.ts';
import { renderTimeline } from '../../activities/render/render.ts';
import { drawContactSheet } from '../../adapters/ffmpeg/contact-sheet.ts';
import { runFfmpeg } from '../../adapters/ffmpeg/ffmpeg.ts';
import { readPicture } from '../../adapters/graphics/pictures.ts';
import { prepare, withPrepared } from '../../adapters/import/prepare.ts';
import { repairPicture } from '../../adapters/pictures/copy.ts';
import { uploadFiles } from '../../adapters/providers/input-files.ts';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { toSeconds } from '../../domain/time.ts';
import { saveAsset } from '../../store/projects/assets.ts';
import { colourName } from '../support/media.ts';
import { clip, timelineOf } from '../support/timelines.ts';
import { openLibrary } from './library.ts';
import { GREEN, HEIC, marked, svg, writeSticker } from './pictures.ts';

const library = openLibrary();
const { services, pathOf, imported } = library;
const written = (name, content) => writeFile(pathOf(name), content).then(() => pathOf(name));
const saved = async (name, picture) => written(name, await (await picture).toBuffer());
const offBy = (colour, wanted) => Math.max(...wanted.map((level, at) => Math.abs(level - colour[at])));
const storedPath = ({ file }) => services.storage.pathOf(file);

/** The frames of a render, at 10 a second. */
async function rendered(assets, tracks, [width, height] = [64, 32]) {
  const timeline = timelineOf(tracks, { width, height, fps: { num: 10, den: 1 } });
  const output = pathOf('out.mp4');
  await withPrepared(services, assets, {}, (played) =>
    renderTimeline(services, { timeline, assets: played, format: 'mp4', output }),
  );
  return library.frames(output, width, height);
}

const ground = (colour) => imported(library.image(`${colour}.png`, { size: '64x64', colour }));
const turned = async (orientation, undo) => sharp(await undo(marked()).png().toBuffer()).withMetadata({ orientation });

const STILLS = {
  'palette.png': () => marked().png({ palette: true }),
  'p3.jpg': () => marked().withIccProfile('p3').jpeg({ quality: 98 }),
  'p3.webp': () => marked().withIccProfile('p3').webp({ lossless: true }),
  'p3.avif': () => marked().withIccProfile('p3').avif({ quality: 90, effort: 0 }),
  'deep.png': () => marked().toColourspace('rgb16').png(),
  'deep-p3.png': async () =>
    sharp(await marked().toColourspace('rgb16').png().toBuffer())
      .pipelineColourspace('srgb')
      .withIccProfile('p3')
      .toColourspace('rgb16')
      .png(),
  'turned.jpg': async () => (await turned(6, (picture) => picture.rotate(-90))).jpeg({ quality: 98 }),
  'mirrored.png': async () => (await turned(2, (picture) => picture.flop())).png(),
  'turned.webp': async () => (await turned(8, (picture) => picture.rotate(90))).webp({ lossless: true }),
  'scan.tif': () => marked().tiff({ compression: 'lzw' }),
  'one-frame.gif': () => marked().gif(),
  'iphone.heic': () => ({ toBuffer: () => HEIC }),
  'paint.bmp': async () => {
    const path = await library.make('made.bmp', ['-i', await saved('plain.png', marked().png())]);
    return { toBuffer: () => readFile(path) };
  },
};

describe('a still', () => {
  test('is upright and in its true colours: in a render, in a template and to the critic', async () => {
    const assets = [];
    for (const [name, make] of Object.entries(STILLS)) assets.push(await imported(saved(name, make())));
    const frames = await rendered(assets, [assets.map((asset, at) => clip(asset, at / 10, 0.1))]);
    for (const [at, asset] of assets.entries()) {
      const { name } = asset;
      expect([name, asset.kind, asset.picture]).toMatchObject([name, 'image', { width: 64, height: 32 }]);
      const drawn = await readPicture(await storedPath(asset), { width: 64, height: 32 }, 'raw');
      const judged = await sharp((await sampleFrames(services, asset, 1))[0].image)
        .ensureAlpha()
        .raw()
        .toBuffer();
      const inPixels = (pixels) => [pixels.subarray(4 * (4 * 64 + 4)), pixels.subarray(4 * (24 * 64 + 48))];
      for (const [mark, rest] of [
        [frames[at].at(0.06, 0.12), frames[at].at(0.75, 0.75)],
        inPixels(drawn),
        inPixels(judged),
      ]) {
        expect.soft([name, colourName(mark)]).toEqual([name, 'blue']);
        expect.soft(offBy(rest, GREEN), name).toBeLessThanOrEqual(6);
      }
    }
  });

  test('in CMYK goes by its profile, and with none has plain inks, as in a browser', async () => {
    const inks = await marked([200, 120, 90])
      .withIccProfile('cmyk')
      .toColourspace('cmyk')
      .jpeg({ quality: 98 })
      .toBuffer();
    const profile = inks.indexOf('ICC_PROFILE');
    const bare = Buffer.from(inks.toString('latin1').replaceAll('ICC_PROFILE', 'NOT_PROFILE'), 'latin1');
    expect(profile).toBeGreaterThan(0);
    const assets = [await imported(written('press.jpg', inks)), await imported(written('bare.jpg', bare))];
    const frames = await rendered(assets, [assets.map((asset, at) => clip(asset, at / 10, 0.1))]);
    // What ImageMagick makes of these inks with this profile.
    expect(offBy(frames[0].at(0.75, 0.75), [200, 112, 77])).toBeLessThanOrEqual(4);
    const [plain] = await library.frames(pathOf('bare.jpg'), 64, 32);
    expect(offBy(frames[1].at(0.75, 0.75), plain.at(0.75, 0.75))).toBeLessThanOrEqual(4);
  });

  test('that is plain is used as it is, and one from an earlier release is read again', async () => {
    const plain = await imported(saved('plain.jpg', marked().jpeg()));
    expect((await prepare(services, plain)).file).toBe(plain.file);

    const { repairs: _unknown, ...described } = await library.asset(await saved('old.jpg', STILLS['p3.jpg']()));
    const old = { ...described, unread: true } as const;
    await saveAsset(services.db, 'library', old);
    const [frame] = await rendered([old], [[clip(old, 0, 0.1)]]);
    expect(offBy(frame.at(0.75, 0.75), GREEN)).toBeLessThanOrEqual(6);
  });

  test('that was changed since it was last imported is read afresh', async () => {
    await imported(saved('edited.png', marked().png()));
    const { picture } = await imported(saved('edited.png', marked().resize(20, 10).png()));
    expect(picture).toMatchObject({ width: 20, height: 10 });
  });

  test('that ffmpeg cannot read is on a contact sheet, and a sticker can be looked at once it is copied', async () => {
    const photo = await storedPath(await imported(written('own.heic', HEIC)));
    const sheet = pathOf('sheet.png');
    await services.storage.withScratch((folder) =>
      drawContactSheet(services.programs, folder, [{ label: '1', path: photo }], 2, sheet),
    );
    expect(offBy((await library.frameAt(sheet, 0)).at(0.75, 0.6), GREEN)).toBeLessThanOrEqual(8);
    const sticker = await imported(writeSticker(pathOf('seen.webp'), { delay: [100, 100] }));
    expect(await sampleFrames(services, await prepare(services, sticker), 1)).toHaveLength(1);
  });

  const disc = () =>
    sharp(Buffer.from(svg('width="301" height="301"', '<circle cx="150" cy="150" r="99" fill="#fff"/>')));

  test('has no fringe where it is clear', async () => {
    const [white, logo] = [await ground('white'), await imported(saved('disc.png', disc().png()))];
    const [frame] = await rendered([white, logo], [[clip(white, 0, 0.1)], [clip(logo, 0, 0.1)]], [64, 64]);
    expect(Math.min(...frame.rgb)).toBeGreaterThan(248);
  });

  test('leaves what is under its clear part alone, however far it is shrunk', async () => {
    const clear = sharp({ create: { width: 1600, height: 1600, channels: 4, background: '#0000' } });
    const [white, logo] = [await ground('white'), await imported(saved('clear.png', clear.png()))];
    const [frame] = await rendered([white, logo], [[clip(white, 0, 0.1)], [clip(logo, 0, 0.1)]], [64, 64]);
    expect(Math.min(...frame.rgb)).toBeGreaterThan(253);
  });

  test('that is white and clear stands out, to the critic and to a provider that drops transparency', async () => {
    const logo = await prepare(services, await imported(saved('white-disc.png', disc().png())));
    const job = { model: { takes: ['image'] }, files: [{ asset: logo, path: await storedPath(logo) }] };
    const [sent] = await uploadFiles(services, job as never, (path) => readFile(path, 'base64'));
    for (const image of [Buffer.from(sent, 'base64'), (await sampleFrames(services, logo, 1))[0].image]) {
      const pixels = await sharp(image).removeAlpha().raw().toBuffer();
      expect([pixels[0], pixels[3 * (150 * 301 + 150)]]).toEqual([64, 255]);
    }
  });
});

describe('an SVG', () => {
  test.each([
    ['viewBox="0 0 3 1.4"', [6324, 2951]],
    ['viewBox="0 0 278050 333334"', [3946, 4730]],
    ['width="210mm" height="21mm"', [8192, 819]],
  ])('with %s keeps its shape, at a size that needs no enlarging', async (attributes, [width, height]) => {
    const drawing = `<?xml version="1.0"?>\n<!-- <b> -->\n${svg(attributes, '<rect width="100%" height="100%"/>')}`;
    const { picture } = await library.asset(await written('shape.svg', drawing));
    expect(offBy([picture.width, picture.height], [width, height])).toBeLessThan(8);
  });

  test('is sharp when small, and reaches no file or address', async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(requests++)));
    await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
    const red = await ground('red');
    const links = [
      red.file,
      `file://${await storedPath(red)}`,
      `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.png`,
    ];
    const images = links.map((link) => `<image href="${link}" width="80" height="1" preserveAspectRatio="none"/>`);
    const drawing = svg('width="80" height="1"', `<rect width="40" height="1" fill="#fff"/>${images.join('')}`);
    await expect(imported(written('linked.svg', drawing))).rejects.toThrow(/^linked.svg .* links to .*embed/);
    // Drawing is safe by itself, for any link that import does not notice.
    const described = await library.asset(await written('logo.svg', drawing.replace(/<image.*>(?=<\/svg>)/, '')));
    const logo = { ...described, file: await services.storage.put(pathOf('linked.svg'), 'svg') };
    await saveAsset(services.db, 'library', logo);
    const [frame] = await rendered([logo], [[clip(logo, 0, 0.1)]], [1280, 16]);
    const drawn = await readPicture(await storedPath(logo), { width: 1280, height: 16 }, 'raw');
    server.close();
    expect([637, 642, 1000].map((x) => colourName(frame.at(x / 1280, 0.5)))).toEqual(['white', 'black', 'black']);
    expect(frame.at(637 / 1280, 0.5)[0] - frame.at(642 / 1280, 0.5)[0]).toBeGreaterThan(240);
    expect([639, 640, 1000].map((x) => drawn[4 * x + 3])).toEqual([255, 0, 0]);
    expect(requests).toBe(0);
  });

  const green = '<rect width="8" height="8" fill="rgb(40,180,60)"/>';
  const embedding = (type, bytes) =>
    svg(
      'width="8" height="8"',
      `<image width="16" height="8" x="-8" href="data:${type};base64,${bytes.toString('base64')}"/>`,
    );

  test.each(
    Object.entries({
      'with no namespace': () => `<svg width="8" height="8">${green}</svg>`,
      "with Illustrator's entities": () =>
        `<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;" viewBox="0 0 8 8"><switch><foreignObject requiredExtensions="x">AI</foreignObject>${green}</switch></svg>`,
      "with Figma's blur": () =>
        svg('viewBox="0 0 8 8"', `<foreignObject><div></div></foreignObject><text>a</text>${green}`),
      'in UTF-16': () =>
        Buffer.from(`\ufeff<?xml version="1.0" encoding="UTF-16"?>${svg('viewBox="0 0 8 8"', green)}`, 'utf16le'),
      'that embeds a WebP': async () => embedding('image/webp', await marked().webp({ lossless: true }).toBuffer()),
    }),
  )('%s is drawn, whatever its name', async (_, make) => {
    const path = await written('download', await make());
    expect((await library.asset(path)).kind).toBe('image');
    expect(
      offBy((await readPicture(path, { width: 8, height: 8 }, 'raw')).subarray(4 * 36), [...GREEN, 255]),
    ).toBeLessThan(3);
  });

  test('whose text is HTML is refused, where it would come out blank', async () => {
    const page = svg('viewBox="0 0 8 8"', '<foreignObject width="8" height="8"><div><b>Hi</b></div></foreignObject>');
    await expect(imported(written('page.svg', page))).rejects.toThrow(/^page.svg .*its text is HTML/);
  });

  test('that is broken or too long is refused by name', async () => {
    await expect(imported(written('a.svg', svg('', '<g>')))).rejects.toThrow(/^a.svg is an SVG that cannot be drawn/);
    const long = svg('', ' '.repeat(LIMITS.svgBytes));
    await expect(imported(written('b.svg', long))).rejects.toThrow(/^Bytes in b.svg: .* over the limit/);
  });

  test('its embedded pictures are held to one limit between them, however small their files', async () => {
    const flat = sharp({ create: { width: 1000, height: 1000, channels: 3, background: 'red' } });
    const href = `data:image/webp;base64,${(await flat.webp({ lossless: true }).toBuffer()).toString('base64')}`;
    const many = svg('viewBox="0 0 8 8"', `<defs>${`<image href="${href}"/>`.repeat(101)}</defs>`);
    await expect(imported(written('c.svg', many))).rejects.toThrow(/^c.svg .*embedded pictures.* over the limit/);
  });
});

describe('an animated picture', () => {
  async function sticker(extension, options, name = `${Object.values(options)}.${extension}`) {
    if (extension !== 'png') return imported(writeSticker(pathOf(name), options));
    const gif = await writeSticker(pathOf('source.gif'), options);
    const timing = [
      '-fps_mode',
      'passthrough',
      '-final_delay',
      `${options.delay[1]}/1000`,
      '-plays',
      `${options.loop}`,
    ];
    return imported(library.make(name, ['-i', gif, ...timing, '-f', 'apng']));
  }

  /** A letter for each frame. The other half must be clear. */
  async function shown(asset, from, seconds) {
    const blue = await ground('blue');
    const frames = await rendered(
      [blue, asset],
      [[clip(blue, 0, seconds)], [clip(asset, 0, seconds, { from })]],
      [32, 32],
    );
    const letters = { 'red blue': 'r', 'blue green': 'g' };
    return frames.map(({ at }) => letters[`${colourName(at(0.25, 0.5))} ${colourName(at(0.75, 0.5))}`] ?? '?').join('');
  }

  test.each(['gif', 'png', 'webp'])('in %s loops on time, with nothing left of the frame before', async (extension) => {
    const asset = await sticker(extension, { delay: [100, 300], loop: 0 });
    expect([asset.kind, toSeconds(asset.duration), asset.plays]).toEqual(['video', 0.4, 0]);
    expect(await shown(asset, 3600.2, 1.1)).toBe('ggrgggrgggr');
  });

  test('that plays twice then holds its last frame, and a frame with no delay lasts a tenth of a second', async () => {
    expect(await shown(await sticker('gif', { delay: [0, 200], loop: 2 }), 0, 1)).toBe('rggrgggggg');
  });
});

test('a picture counts as transparent only if some of it is clear, whatever channels it was saved with', async () => {
  const drawing = (width) =>
    Buffer.from(svg('width="1500" height="20"', `<path d="M0 0h${width}v20H0z" fill="teal"/>`));
  const forms = {
    'rgba.png': (picture) => picture.png(),
    'deep.png': (picture) => picture.toColourspace('rgb16').png(),
    'grey.png': (picture) => picture.toColourspace('b-w').png(),
  };
  for (const [width, alpha] of [
    [1500, undefined],
    [1495, true],
  ]) {
    const paths = [await written(`${width}.svg`, drawing(width))];
    for (const [name, save] of Object.entries(forms))
      paths.push(await saved(`${width}-${name}`, save(sharp(drawing(width)))));
    for (const path of paths) expect((await library.asset(path)).picture.alpha, path).toBe(alpha);
  }
});

describe('a picture is blamed only for what is wrong with it', () => {
  const gif = () => writeSticker(pathOf('sound.gif'), { delay: [100, 100] });
  async function apng() {
    await runFfmpeg(services.programs, ['-i', await gif(), pathOf('sound.apng')]);
    return pathOf('sound.apng');
  }
  /** `blocked` is a file that cannot be written. */
  async function failureOf(path, kind, blocked = 'nothing') {
    const folder = await mkdtemp(pathOf('repair-'));
    await mkdir(join(folder, blocked));
    const job = { programs: services.programs, folder, onProgress() {} };
    return repairPicture(job, { name: 'it', kind }, path).catch((error) => error);
  }

  test.each([
    ['picture.png', 'image', gif, { code: 'EISDIR' }],
    ['frames.rgba', 'video', apng, { code: 'EISDIR' }],
    ['animation.mov', 'video', gif, { name: 'FfmpegError' }],
  ])('and not when the disk refuses %s, in whatever words', async (blocked, kind, make, failure) => {
    expect(await failureOf(await make(), kind, blocked)).toMatchObject(failure);
  });

  test.each([
    ['image', () => saved('sound.png', marked().png())],
    ['video', apng],
  ])('such as a damaged %s', async (kind, make) => {
    const bytes = await readFile(await make());
    const damaged = await written('damaged.png', bytes.fill(0, bytes.indexOf('IDAT') + 4, bytes.indexOf('IDAT') + 20));
    expect(await failureOf(damaged, kind)).toBeInstanceOf(Refusal);
  });
});
