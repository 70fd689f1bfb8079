import { afterAll, inject } from 'vitest';
import { renderTimeline } from '../../activities/render/render.ts';
import { openMediaKit } from '../support/media.ts';
import { timelineOf } from '../support/timelines.ts';

/** A media kit that remembers the assets it has made, and renders timelines of them. */
export function openCuttingRoom() {
  const kit = openMediaKit(inject('settings').programs);
  afterAll(kit.close);
  const assets = new Map();
  let renders = 0;

  async function keep(made) {
    const asset = await kit.asset(await made);
    assets.set(asset.id, asset);
    return asset;
  }

  async function render(tracks, { canvas = {}, format = 'mp4', services = kit.services, ...job } = {}) {
    const output = job.output ?? kit.pathOf(`render-${renders++}.${format}`);
    await renderTimeline(services, { timeline: timelineOf(tracks, canvas), assets, format, ...job, output });
    return output;
  }

  /** Each frame shows its own number in binary, as 12 stripes, and `numbersIn` reads them back. */
  const numbered = (name, recipe = {}) =>
    kit.video(name, {
      ...recipe,
      size: '12x2',
      colour: 'black',
      filter: `format=gray,geq='255*mod(floor(N/pow(2,X)),2)',scale=192:108:flags=neighbor,setsar=1,${recipe.filter ?? 'null'}`,
    });

  async function numbersIn(path) {
    const stripes = (frame) => Array.from({ length: 12 }, (_, bit) => frame.at((bit + 0.5) / 12, 0.5)[1] > 128);
    return (await kit.frames(path, 48, 4)).map((frame) =>
      stripes(frame).reduce((sum, on, bit) => sum + on * 2 ** bit, 0),
    );
  }

  return { ...kit, assets, keep, render, numbered, numbersIn };
}

export const counting = (from, length, step = 1) => Array.from({ length }, (_, index) => from + index * step);
export const isLit = (colour) => Math.max(...colour) > 128;
export const furthest = (colour, wanted) => Math.max(...colour.map((part, index) => Math.abs(part - wanted[index])));
