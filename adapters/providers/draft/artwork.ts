import { range } from 'd3-array';
import { blend, type Palette } from '../../../domain/films/palette.ts';
import type { Size } from '../../../domain/render/input.ts';
import { ICON_SIDE, pathsOf } from './icons.ts';

/** For each icon: where its badge's centre is, and its radius, in a picture whose own radius is 100. */
const BADGES = [
  { x: 0, y: 0, radius: 68 },
  { x: 70, y: 58, radius: 30 },
  { x: -74, y: -56, radius: 24 },
];

const disc = (x: number, y: number, radius: number, colour: string, opacity = 1) =>
  `<circle cx="${x}" cy="${y}" r="${radius}" fill="${colour}" opacity="${opacity}"/>`;

/** An SVG of rolling ground along the bottom, and a few specks in the sky. Each variant has its own. */
export function scenery({ width, height }: Size, { deep, mid, accent }: Palette, variant: number): string {
  const wave = (index: number) => Math.sin(variant * 2.4 + index * 1.9);
  const hills = [0.76, 0.83, 0.9].map((level, layer) => {
    const y = (point: number) => height * level + Math.min(width, height) * 0.06 * wave(layer * 5 + point);
    const curve = `M0,${y(0)}C${width * 0.2},${y(1)} ${width * 0.3},${y(2)} ${width * 0.5},${y(2)}S${width * 0.8},${y(3)} ${width},${y(4)}`;
    return `<path d="${curve}V${height}H0" fill="${blend(mid, deep, 0.45 + layer * 0.27)}" opacity=".75"/>`;
  });
  const specks = range(14).map((index) => {
    const [across, down] = [(index * 0.618 + variant * 0.37) % 1, (index * 0.414 + variant * 0.23) % 1];
    const radius = Math.min(width, height) * (0.012 + 0.03 * wave(index) ** 2);
    return disc(width * across, height * 0.7 * down, radius, accent, 0.05);
  });
  return `<svg class="scenery" viewBox="0 0 ${width} ${height}">${[...specks, ...hills].join('')}</svg>`;
}

/** An SVG of the first icon, large and inside a halo, with up to two more beside it. */
export function illustration(icons: string[], { deep, mid, accent }: Palette): string {
  const badges = BADGES.slice(0, icons.length).map(({ x, y, radius }, index) => {
    const side = radius * 1.25;
    const paths = pathsOf(icons[index] ?? '').map(
      ({ path, tint }) => `<path d="${path}" fill="${tint ? mid : deep}" opacity="${tint ? 0.45 : 1}"/>`,
    );
    return `${disc(x, y + radius * 0.05, radius * 1.02, deep, 0.35)}${disc(x, y, radius, accent)}
      <g transform="translate(${x - side / 2} ${y - side / 2}) scale(${side / ICON_SIDE})">${paths.join('')}</g>`;
  });
  const halo = [102, 85].map((radius) => disc(0, 0, radius, accent, 0.09));
  return `<svg viewBox="-102 -102 204 204">${[...halo, ...badges].join('')}</svg>`;
}
