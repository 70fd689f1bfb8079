import { extent, range } from 'd3-array';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { even } from '../../domain/numbers.ts';
import { workingSize } from '../../domain/render/decoders.ts';
import type { Size } from '../../domain/render/input.ts';
import type { Boxes } from '../../domain/templates/boxes.ts';
import type { Scene, SceneElement } from '../../domain/templates/scene.ts';
import { pictureRectOf, windowsOf } from '../../domain/templates/windows.ts';

const MOMENTS = 8;
/** A picture is resampled several times as fast while it is shown within this factor of its size. */
const QUICK_ZOOM = 1.07;

/** The size at which all of a photo's slight zoom is quick. Undefined if it zooms further, or would grow too large. */
function sizeForZoom({ width, height }: Size, [narrowest, widest]: [number, number]): Size | undefined {
  const wanted = Math.max(narrowest, widest / QUICK_ZOOM);
  const size = { width: even(wanted), height: even((wanted * height) / width) };
  return wanted <= narrowest * QUICK_ZOOM && size.height >= 2 && size.width * size.height <= 4096 ** 2
    ? size
    : undefined;
}

/** The size to decode each picture and video at: about the largest that it is shown, at some moments through the graphic. */
export async function workingSizes(layout: {
  scene: Scene;
  boxesAt(seconds?: number): Promise<Boxes>;
}): Promise<Map<SceneElement, Size>> {
  const { graphic, elements } = layout.scene;
  if (!elements.some(({ media }) => media)) return new Map();
  const times = range(MOMENTS + 1).map((step) => (graphic.seconds * step) / MOMENTS);
  const moments = await Promise.all([undefined, ...times].map((time) => layout.boxesAt(time)));
  const windows = windowsOf(layout.scene);
  return new Map(
    elements.flatMap((element) => {
      if (!element.media) return [];
      const { width = 1, height = 1 } = element.media.picture ?? {};
      const [narrowest = 0, widest = 0] = extent(moments, (boxes) => {
        const box = boxes.get(element);
        if (!box) return undefined;
        const [[a, b, c, d], shown] = [box.matrix, pictureRectOf(box, graphic)];
        return Math.max(shown.width * Math.hypot(a, b), (shown.height * Math.hypot(c, d) * width) / height);
      });
      const isZoomed = element.media.kind === 'image' && windows.includes(element);
      const size = isZoomed ? sizeForZoom({ width, height }, [narrowest, widest]) : undefined;
      return [[element, size ?? workingSize(element.media, widest)] as const];
    }),
  );
}

/** A picture upright, in sRGB and at a size: as RGBA pixels, or as a PNG that is quick to read again. */
export async function readPicture(path: string, size: Size, as: 'raw' | 'png'): Promise<Buffer> {
  const { openPicture, pixelsOf } = await import('../pictures/open.ts');
  try {
    const resized = (await openPicture(path)).resize(size.width, size.height, { fit: 'fill' });
    return as === 'raw' ? (await pixelsOf(resized)).data : await resized.png({ compressionLevel: 0 }).toBuffer();
  } catch (error) {
    throw new Refusal('bad_input', `A picture in the template cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}
