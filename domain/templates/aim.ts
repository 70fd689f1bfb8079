import { greatest, max, min } from 'd3-array';
import type { Face } from '../projects/analysis.ts';
import type { Size } from '../render/input.ts';

/** Faces look best a little above the middle of a crop. */
const PLACE = { x: 0.5, y: 0.4 };

/**
 * The `object-position` that keeps a picture's faces in a box that crops it: all of them if they fit, or else the
 * largest. `shown` is the size of the whole picture. Undefined if it has no face.
 */
export function positionFor(faces: Face[], shown: Size, box: Size): string | undefined {
  const largest = greatest(faces, ({ size }) => size);
  if (!largest) return undefined;
  const along = (axis: 'x' | 'y', side: keyof Size) => {
    const edge = (way: number) => (face: Face) => face[axis] * shown[side] + (way * face.size * shown.width) / 2;
    const [from = 0, to = 0] = [min(faces, edge(-1)), max(faces, edge(1))];
    const wanted = to - from <= box[side] ? (from + to) / 2 : largest[axis] * shown[side];
    const spare = shown[side] - box[side];
    const share = spare < 1 ? 0.5 : (wanted - PLACE[axis] * box[side]) / spare;
    return `${Math.round(100 * Math.min(1, Math.max(0, share)))}%`;
  };
  return `${along('x', 'width')} ${along('y', 'height')}`;
}
