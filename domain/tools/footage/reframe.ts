import type { Command } from '../../timeline/commands.ts';
import { isMedia, type Keyframe, type MediaItem, mainItems, type Timeline } from '../../timeline/timeline.ts';
import type { ToolContext } from '../tool.ts';
import { assetsOf } from './audible.ts';
import { type Crop, cameraPath, keyframesFor } from './camera.ts';

export type Canvas = Pick<Timeline, 'width' | 'height'>;

export interface Reframed {
  commands: Command[];
  /** Whether any clip that is cropped has a face in it. */
  follows: boolean;
}

function cropOf(picture: Canvas, canvas: Canvas): Crop {
  const narrowing = canvas.width / canvas.height / (picture.width / picture.height);
  return { x: Math.min(1, narrowing), y: Math.min(1, 1 / narrowing) };
}

/** Fills a new canvas with the main track's clips, each cropped around the face in it. */
export function reframe(timeline: Timeline, canvas: Canvas, context: ToolContext): Reframed {
  const clips = mainItems(timeline).filter(isMedia);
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
  return {
    commands: [
      { type: 'setCanvas', width: canvas.width, height: canvas.height },
      { type: 'replaceItems', items },
    ],
    follows: [...seen.values()].some(({ samples }) => samples.some(({ faces }) => faces.length > 0)),
  };
}
