import { toSeconds } from '../time.ts';
import { valueAt } from '../timeline/keyframes.ts';
import { endOf, isText, itemsOf, type TextItem, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';

/** One text may give way to the next within this many seconds. */
const HANDOVER_SECONDS = 0.5;
/** Of the canvas. Texts that are moved further apart than this were placed with care. */
const SAME_PLACE = 0.02;

const placeOf = ({ style }: TextItem) => `${style.position} ${style.design?.align ?? 'centre'}`;

/** A design with a backdrop is a scene of its own. */
const labelsIn = (timeline: Timeline) =>
  itemsOf(timeline)
    .filter(isText)
    .filter(({ style }) => style.role !== 'caption' && !style.design?.backdrop);

function collide(one: TextItem, other: TextItem): boolean {
  const [start, end] = [Math.max(one.start, other.start), Math.min(endOf(one), endOf(other))];
  if (toSeconds(end - start) <= HANDOVER_SECONDS || placeOf(one) !== placeOf(other)) return false;
  const midway = (item: TextItem, property: 'x' | 'y' | 'opacity') =>
    valueAt(item, property, (start + end) / 2 - item.start);
  return (
    [one, other].every((item) => midway(item, 'opacity') > 0.5) &&
    (['x', 'y'] as const).every((axis) => Math.abs(midway(one, axis) - midway(other, axis)) < SAME_PLACE)
  );
}

/** A sentence for each title, label or plugin overlay that an edit adds in the place of another, while that one shows. */
export function coveredText(before: Timeline, after: Timeline): string[] {
  const earlier = new Set(labelsIn(before).map(({ id }) => id));
  const labels = labelsIn(after);
  const nameOf = ({ text }: TextItem) => quoted(text.split('\n')[0] ?? '', 30);
  return labels.flatMap((item, index) => {
    const at = earlier.has(item.id) ? -1 : labels.findIndex((other) => other !== item && collide(item, other));
    const other = labels[at];
    if (!other) return [];
    const [below, above] = at < index ? [other, item] : [item, other];
    return `${nameOf(below)} is covered by ${nameOf(above)}: both are at the ${item.style.position} at the same time.`;
  });
}
