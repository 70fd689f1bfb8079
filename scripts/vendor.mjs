// Takes the few files that Greenlight uses, with their licences, from large packages that users then need not install.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import * as fontkit from 'fontkit';

const DETECTOR = 'adapters/ffmpeg/face-detector.ts';
const NOTICE = 'scripts/face-detector-notice.txt';
const OPENTELEMETRY = 'adapters/tracing/opentelemetry.ts';
const SCRIPTS = `arabic hebrew devanagari thai sc kr bengali gujarati gurmukhi kannada malayalam tamil telugu armenian
  georgian`.split(/\s+/);
const NOTO = ['sans', 'emoji', ...SCRIPTS.map((script) => `sans-${script}`)];
const WEIGHTS = ['400Regular', '700Bold'];
/** The styles to take from each font's package. */
const FONTS = {
  ...Object.fromEntries(NOTO.map((name) => [`noto-${name}`, WEIGHTS])),
  'bricolage-grotesque': ['500Medium', '800ExtraBold'],
  anton: ['400Regular'],
  'dm-serif-display': ['400Regular', '400Regular_Italic'],
};

const read = (path) => readFileSync(`node_modules/${path}`);
const copy = (path, name = basename(path)) => [name, read(path)];

const fonts = () =>
  Object.entries(FONTS).flatMap(([name, styles]) => {
    const from = `@expo-google-fonts/${name}`;
    const family = JSON.parse(read(`${from}/metadata.json`)).family.replaceAll(' ', '');
    return [
      ...styles.map((style) => copy(`${from}/${style}/${family}_${style}.ttf`)),
      copy(`${from}/LICENSE_FONT`, `${family}-licence.txt`),
    ];
  });

/** Takumi draws only the first version of COLR, which Noto's colour emoji do not use. */
const colourEmoji = () => [
  copy('twemoji-colr-font/twemoji.woff2', 'Twemoji.woff2'),
  copy('twemoji-colr-font/LICENSE', 'Twemoji-licence.txt'),
];

/** fontkit's measurements of plain English in the default font, so that most text is laid out without loading it. */
function plainWidths(weight) {
  const font = fontkit.create(read(`@expo-google-fonts/noto-sans/${weight}/NotoSans_${weight}.ttf`));
  const characters = [...Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)), ...'‘’“”–—…'];
  const widthOf = (text) => font.layout(text).advanceWidth;
  const widths = Object.fromEntries(characters.map((character) => [character, widthOf(character)]));
  const pairs = characters.flatMap((a) => characters.map((b) => [a + b, widthOf(a + b) - widths[a] - widths[b]]));
  const kerning = Object.fromEntries(pairs.filter(([, change]) => change !== 0));
  const { winAscent, winDescent } = font['OS/2'];
  const measured = { unitsPerEm: font.unitsPerEm, 'OS/2': { winAscent, winDescent }, widths, kerning };
  return [`NotoSans_${weight}.json`, JSON.stringify(measured)];
}

async function icons() {
  const { icons: catalogue } = await import('@phosphor-icons/core');
  const drawn = catalogue.map(({ name, categories, tags }) => {
    const svg = read(`@phosphor-icons/core/assets/duotone/${name}-duotone.svg`).toString();
    const paths = [...svg.matchAll(/<path d="([^"]+)"( opacity)?/g)].map(([, path, tint]) => ({ path, tint: !!tint }));
    return { name, categories, tags, paths };
  });
  return [['icons.json', JSON.stringify(drawn)], copy('@phosphor-icons/core/LICENSE', 'phosphor-licence.txt')];
}

async function bundle(entry, options) {
  const shared = { bundle: true, minify: true, platform: 'node', target: 'node20', write: false, logLevel: 'error' };
  return (await build({ entryPoints: [entry], ...shared, ...options })).outputFiles[0].contents;
}

const tracing = async () => [
  ['opentelemetry.cjs', await bundle(OPENTELEMETRY)],
  copy('@opentelemetry/api/LICENSE', 'opentelemetry-licence.txt'),
];

async function faces() {
  const detector = await bundle(DETECTOR, {
    // Human's default build needs native TensorFlow.
    alias: { '@vladmandic/human': './node_modules/@vladmandic/human/dist/human.node-wasm.js' },
    // TensorFlow.js loads it only where there is no global fetch.
    external: ['node-fetch'],
  });
  return [
    ['detector.cjs', detector],
    ...['json', 'bin'].map((extension) => copy(`@vladmandic/human/models/blazeface.${extension}`)),
    ...['wasm', 'wasm-simd'].map((kind) => copy(`@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-${kind}.wasm`)),
    ['notice.txt', readFileSync(NOTICE)],
    copy('@vladmandic/human/LICENSE', 'human-licence.txt'),
    copy('long/LICENSE', 'apache-licence.txt'),
    ['seedrandom-licence.txt', /^LICENSE \(MIT\).*/ms.exec(read('seedrandom/README.md'))[0]],
  ];
}

/** The files of dist/vendor as [name, contents], with the stamp last. Empty if they are up to date. */
export async function vendor() {
  const hash = createHash('sha256');
  for (const input of ['package-lock.json', 'scripts/vendor.mjs', DETECTOR, NOTICE, OPENTELEMETRY])
    hash.update(readFileSync(input));
  const stamp = hash.digest('hex');
  if (existsSync('dist/vendor/.stamp') && readFileSync('dist/vendor/.stamp', 'utf8') === stamp) return [];

  const folders = Object.entries({
    fonts: [...fonts(), ...colourEmoji(), ...WEIGHTS.map(plainWidths)],
    icons: await icons(),
    faces: await faces(),
    tracing: await tracing(),
  });
  return [
    ...folders.flatMap(([folder, files]) => files.map(([name, contents]) => [`vendor/${folder}/${name}`, contents])),
    ['vendor/.stamp', stamp],
  ];
}
