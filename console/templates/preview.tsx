import { useState } from 'react';
import { TEMPLATE_SHAPES, type TemplateShape } from '../../domain/templates/video.ts';
import { errorMessage } from '../data/query-client.ts';
import type { Template } from '../data/types.ts';
import { duration } from '../ui/format.ts';
import { SegmentedControl } from '../ui/segmented-control.tsx';
import type { Slots } from './slot-fields.tsx';
import { useStill } from './use-still.ts';

export const SHAPES = Object.keys(TEMPLATE_SHAPES) as TemplateShape[];
const SHAPE_OPTIONS = Object.fromEntries(SHAPES.map((shape) => [shape, shape])) as Record<TemplateShape, string>;
const SCALE = 2 / 3;

/** The template as the renderer draws it, in one shape and at one moment. */
export function usePreview({ name, version, seconds, overlay }: Template, slots: Slots) {
  const [shape, setShape] = useState<TemplateShape>('9:16');
  const [at, setAt] = useState<number>();
  const { width, height } = TEMPLATE_SHAPES[shape];
  const size = { width: Math.round(width * SCALE), height: Math.round(height * SCALE) };
  const { data, error, isFetching } = useStill({ template: name, version, slots, at, ...size });
  const shownAt = at ?? data?.at ?? 0;

  const view = (
    <section className="template-preview flex-column" aria-label="Preview" aria-busy={isFetching}>
      <div className="template-stage centered">
        {data && <img src={data.image} alt={`The template in ${shape}`} data-overlay={overlay} />}
        {error && <p role="alert">{errorMessage(error)}</p>}
      </div>
      <div className="transport flex-row">
        <SegmentedControl name="Shape" options={SHAPE_OPTIONS} value={shape} onChange={setShape} />
        <input
          type="range"
          aria-label="Moment"
          aria-valuetext={duration(shownAt)}
          max={seconds - 0.1}
          step={0.1}
          value={shownAt}
          onChange={({ target }) => setAt(target.valueAsNumber)}
        />
        <span className="clock">
          {shownAt.toFixed(1)} <span className="muted">/ {duration(seconds)}</span>
        </span>
      </div>
    </section>
  );
  return { view, shape, warnings: data?.warnings ?? [] };
}
