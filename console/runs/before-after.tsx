import type { UseQueryResult } from '@tanstack/react-query';
import type { OutputOf } from '../../client/http.ts';
import type { Timeline } from '../data/types.ts';
import { duration } from '../ui/format.ts';

type Diff = OutputOf<'previewPlan'>['diff'];
const [WIDTH, LANE] = [400, 9];
const MARKS = ['kept', 'changed', 'added', 'removed'] as const;

/** A miniature timeline, drawn as one SVG path for each kind of change so that long timelines stay cheap. */
function Strip({ name, timeline, seconds, diff }: { name: string; timeline: Timeline; seconds: number; diff: Diff }) {
  const marks = new Map<string, string>([
    ...[...diff.trimmed, ...diff.changed, ...diff.moved].map((id) => [id, 'changed'] as const),
    ...diff.added.map((id) => [id, 'added'] as const),
    ...diff.removed.map((id) => [id, 'removed'] as const),
  ]);
  const tracks = timeline.tracks.filter(({ items }) => items.length > 0);
  const svgPath = (mark: string) =>
    tracks
      .flatMap(({ items }, lane) =>
        items
          .filter(({ id }) => (marks.get(id) ?? 'kept') === mark)
          .map((item) => {
            const width = Math.max(0.5, (item.seconds / seconds) * WIDTH - 2);
            return `M${(item.start / seconds) * WIDTH} ${lane * LANE}h${width}v${LANE - 2}h${-width}z`;
          }),
      )
      .join('');
  const height = Math.max(1, tracks.length) * LANE - 2;
  return (
    <>
      <small>{name}</small>
      <svg viewBox={`0 0 ${WIDTH} ${height}`} height={height} preserveAspectRatio="none" aria-hidden="true">
        {MARKS.map((mark) => (
          <path key={mark} d={svgPath(mark)} data-mark={mark} />
        ))}
      </svg>
      <small className="numeric">{duration(timeline.seconds)}</small>
    </>
  );
}

export function BeforeAfter({ preview: { data, error } }: { preview: UseQueryResult<OutputOf<'previewPlan'>> }) {
  if (!data) return <small className="before-after">{error ? 'The timeline could not be drawn.' : ''}</small>;

  const { before, after, diff } = data;
  const seconds = Math.max(before.seconds, after.seconds, 0.1);
  const tally = {
    added: diff.added.length,
    removed: diff.removed.length,
    changed: diff.trimmed.length + diff.changed.length + diff.moved.length,
  };
  const canvas = ({ width, height }: Timeline) => `${width}×${height}`;
  return (
    <figure className="before-after" aria-label="The timeline before and after">
      <Strip name="Before" timeline={before} seconds={seconds} diff={diff} />
      <Strip name="After" timeline={after} seconds={seconds} diff={diff} />
      <figcaption className="flex-row wrap">
        {Object.entries(tally).map(
          ([mark, total]) => total > 0 && <small key={mark} data-mark={mark}>{`${total} ${mark}`}</small>,
        )}
        {canvas(before) !== canvas(after) && <small>{`${canvas(before)} → ${canvas(after)}`}</small>}
      </figcaption>
    </figure>
  );
}
