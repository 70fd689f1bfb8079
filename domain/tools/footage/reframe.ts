import type { Size } from '../../render/input.ts';
import type { Command } from '../../timeline/commands.ts';
import type { Keyframe, MediaItem, Timeline } from '../../timeline/timeline.ts';
import { replaceItems } from '../editing/items.ts';
import { fullFramePictures, insetsFor } from '../editing/layers.ts';
import type { ToolContext } from '../tool.ts';
import { type Crop, cameraPath, keyframesFor } from './camera.ts';
import { assetsOf } from './speech.ts';

export function cropOf(picture: Size, canvas: Size): Crop {
  const narrowing = canvas.width / canvas.height / (picture.width / picture.height);
  return { x: Math.min(1, narrowing), y: Math.min(1, 1 / narrowing) };
}

/** Crops the main track and its cutaways to fill a new canvas, and moves the insets.
 * `follows` says whether any cropped clip has a face in it. */
export function reframe(timeline: Timeline, canvas: Size, context: ToolContext) {
  const clips = fullFramePictures(timeline, context);
  const cropFor = (asset: string) => cropOf(context.asset({ asset }).picture ?? canvas, canvas);
  const cropped = assetsOf(clips).filter((asset) => Math.min(cropFor(asset).x, cropFor(asset).y) < 0.98);

  const paths = new Map<string, Record<'focusX' | 'focusY', Keyframe[]>>();
  const seen = context.analyses('faces', cropped);
  for (const [asset, { samples }] of seen) {
    const crop = cropFor(asset);
    paths.set(asset, { focusX: cameraPath(samples, crop, 'x'), focusY: cameraPath(samples, crop, 'y') });
  }

  const items = clips.map(({ keyframes: before, ...clip }): MediaItem => {
    const keyframes = { ...before };
    for (const property of ['focusX', 'focusY'] as const) {
      const curve = keyframesFor(clip, paths.get(clip.asset)?.[property] ?? []);
      if (curve) keyframes[property] = curve;
      else delete keyframes[property];
    }
    return { ...clip, fit: 'cover', ...(Object.keys(keyframes).length > 0 && { keyframes }) };
  });
  const commands: Command[] = [
    { type: 'setCanvas', width: canvas.width, height: canvas.height },
    ...replaceItems([...items, ...insetsFor(timeline, canvas, context)]),
  ];
  return { commands, follows: [...seen.values()].some(({ samples }) => samples.some(({ faces }) => faces.length > 0)) };
}
