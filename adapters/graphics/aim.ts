import { range } from 'd3-array';
import pLimit from 'p-limit';
import type { Face } from '../../domain/projects/analysis.ts';
import { positionFor } from '../../domain/templates/aim.ts';
import type { Boxes } from '../../domain/templates/boxes.ts';
import type { SlotMedia } from '../../domain/templates/graphic.ts';
import { type Scene, styleOf } from '../../domain/templates/scene.ts';
import { pictureRectOf } from '../../domain/templates/windows.ts';
import { SIDE, startDetector } from '../ffmpeg/faces.ts';
import type { GraphicFiles } from './fonts.ts';
import { readPicture } from './pictures.ts';

const MAX_REMEMBERED = 1000;
const found = new Map<string, Face[]>();
/** A wider panorama is squeezed to this shape. */
const MAX_ASPECT = 3;

/** Searches a photo in overlapping squares, since a face in the whole of a wide one is too small for the detector. */
async function detectFaces({ file, picture = { width: 1, height: 1 } }: SlotMedia, files: GraphicFiles) {
  const sideFor = (ratio: number) => Math.round(SIDE * Math.min(MAX_ASPECT, Math.max(1, ratio)));
  const [width, height] = [sideFor(picture.width / picture.height), sideFor(picture.height / picture.width)];
  const rgba = await readPicture(await files.pathOf(file), { width, height }, 'raw');
  const steps = Math.ceil((Math.max(width, height) - SIDE) / (SIDE / 2));
  const { detect, stop } = startDetector(SIDE, SIDE);
  const faces: Face[] = [];
  try {
    for (const step of range(steps + 1)) {
      const [left = 0, top = 0] = [width, height].map((side) => Math.round(((side - SIDE) * step) / (steps || 1)));
      const square = new Uint8Array(SIDE * SIDE * 3).map((_, at) => {
        const pixel = Math.floor(at / 3);
        return rgba[4 * ((top + Math.floor(pixel / SIDE)) * width + left + (pixel % SIDE)) + (at % 3)] ?? 0;
      });
      for (const { x, y, size } of await detect(square))
        faces.push({ x: (left + x * SIDE) / width, y: (top + y * SIDE) / height, size: (size * SIDE) / width });
    }
    return faces;
  } finally {
    await stop();
  }
}

/** A batch draws many rows and shapes at once, and each detector has a thread and a model of its own. */
const inTurn = pLimit(1);

async function facesIn(media: SlotMedia, files: GraphicFiles): Promise<Face[]> {
  const faces = found.get(media.file) ?? (await detectFaces(media, files));
  if (found.size >= MAX_REMEMBERED) found.clear();
  found.set(media.file, faces);
  return faces;
}

/** Moves the crop of each photo that has `data-focus="face"` onto its faces. It changes the scene's styles. */
export async function aimAtFaces(scene: Scene, measure: () => Promise<Boxes>, files: GraphicFiles): Promise<void> {
  for (const element of scene.elements) {
    const { media, attributes, style, line } = element;
    if (attributes['data-focus'] !== 'face' || media?.kind !== 'image' || !media.file) continue;
    const box = styleOf(element, 'object-fit') === 'cover' && (await measure()).get(element);
    if (!box) continue;
    const faces = found.get(media.file) ?? (await inTurn(facesIn, media, files));
    const value = positionFor(faces, pictureRectOf(box, scene.graphic), box);
    if (value) style.push({ property: 'object-position', value, important: false, line });
  }
}
