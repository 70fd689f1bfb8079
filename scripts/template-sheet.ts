// npx tsx scripts/template-sheet.ts, after a build: remakes docs/templates.jpg from the shipped templates' samples.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { drawStill } from '../adapters/graphics/draw.ts';
import { parseTemplate } from '../domain/templates/template.ts';
import { findPrograms } from '../stack/index.ts';
import { openMediaKit } from '../test/support/media.ts';

const HEIGHT = 320;
const GAP = 12;
const [TALL, SQUARE, WIDE] = [180, 320, 568];

/** Each is drawn in a square of 100. */
const PICTURES = {
  hoodie: `<path fill="#f1e7da" d="M0 0h100v100H0z"/><ellipse fill="#e0d2bf" cx="50" cy="86" rx="30" ry="3"/>
    <path fill="#de5f36" d="M38 28l-12 5q-4 2-5 7l-6 36 9 2 9-31h34l9 31 9-2-6-36q-1-5-5-7l-12-5z"/>
    <path fill="#ee7145" d="M38 28l-7 5 1 46h36l1-46-7-5z"/><path fill="#cf532d" d="M32 78h36v5H32zM40 60h20l4 13H36z"/>
    <path fill="#f5855b" d="M36 29q0-14 14-14t14 14q-4 7-14 10q-10-3-14-10z"/>
    <path fill="#a83e1f" d="M42 27q1-6 8-6t8 6q-3 6-8 9q-5-3-8-9z"/>
    <path stroke="#fff" stroke-linecap="round" d="M46 38v11M54 38v9"/>`,
  cup: `<path fill="#f3d9b1" d="M0 0h100v100H0z"/><path fill="#dcae77" d="M0 66h100v34H0z"/>
    <ellipse fill="#fff" cx="50" cy="72" rx="29" ry="5"/><circle fill="none" stroke="#fff" stroke-width="4" cx="69" cy="51" r="7"/>
    <path fill="#faf6ef" d="M30 40h40q0 31-20 31T30 40z"/><ellipse fill="#5b3220" cx="50" cy="40" rx="20" ry="4"/>
    <path fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round" d="M45 31q-4-4 0-8t0-8M55 31q-4-4 0-8t0-8"/>`,
  person: `<path fill="#bfe0da" d="M0 0h100v100H0z"/><circle fill="#2d1c17" cx="50" cy="38" r="20"/>
    <path fill="#ee7145" d="M16 100q0-34 34-34t34 34z"/><path fill="#b3754c" d="M44 54h12v13q-6 7-12 0z"/>
    <ellipse fill="#c98a5e" cx="50" cy="44" rx="13" ry="16"/><path fill="#2d1c17" d="M35 40q2-16 16-15t14 15q-8-2-13-9q-6 8-17 9z"/>`,
  hills: `<path fill="#a9d4e6" d="M0 0h100v100H0z"/><circle fill="#fff6d8" cx="72" cy="36" r="7"/>
    <path fill="#74a8b5" d="M0 58l24-20 22 17 14-9 40 16v38H0z"/><path fill="#3f7f73" d="M0 62q30-10 56 0t44-4v42H0z"/>`,
};

type Tile = [template: string, width: number, picture?: keyof typeof PICTURES];
const ROWS: Tile[][] = [
  [
    ['product-promo', WIDE, 'hoodie'],
    ['price-drop', SQUARE, 'hoodie'],
    ['event', TALL],
    ['quote', SQUARE],
  ],
  [
    ['testimonial', SQUARE, 'person'],
    ['listicle', TALL, 'cup'],
    ['end-card', SQUARE],
    ['lower-third', WIDE, 'hills'],
  ],
];

const kit = openMediaKit(await findPrograms());

async function drawTile([name, width, picture]: Tile): Promise<Buffer> {
  const html = readFileSync(`templates/${name}.html`, 'utf8');
  const { slots, seconds, overlay } = parseTemplate(html);
  const values = Object.fromEntries(slots.flatMap(({ name, sample }) => (sample ? [[name, sample]] : [])));
  const photo = kit.pathOf(`${name}.png`);
  const svg = `<svg viewBox="0 0 100 100" width="1200" height="1200">${picture && PICTURES[picture]}</svg>`;
  if (picture) await sharp(Buffer.from(svg)).removeAlpha().toFile(photo);
  const media = picture && !overlay ? { photo: await kit.asset(photo) } : undefined;
  const size = { width: 2 * width, height: 2 * HEIGHT };
  const graphic = { html, values, media: media ?? {}, seconds, transparent: overlay, ...size };
  const still = await drawStill(kit.services, graphic, 0.8 * seconds);
  const whole = overlay
    ? await sharp(photo)
        .resize(size)
        .composite([{ input: still }])
        .toBuffer()
    : still;
  return sharp(whole).resize(width).toBuffer();
}

try {
  const placed = ROWS.flatMap((row, line) =>
    row.map(async (tile, place) => ({
      input: await drawTile(tile),
      left: row.slice(0, place).reduce((left, [, width]) => left + width + GAP, 0),
      top: line * (HEIGHT + GAP),
    })),
  );
  const sheet = { width: TALL + 2 * SQUARE + WIDE + 3 * GAP, height: 2 * HEIGHT + GAP };
  await sharp({ create: { ...sheet, channels: 3, background: '#ffffff' } })
    .composite(await Promise.all(placed))
    .jpeg({ quality: 88, chromaSubsampling: '4:4:4', mozjpeg: true })
    .toFile('docs/templates.jpg');
} finally {
  kit.close();
}
