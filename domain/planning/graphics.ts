import { greatest, group, sum } from 'd3-array';
import { graphicOf } from '../render/graphics.ts';
import type { Size } from '../render/input.ts';
import type { Graphic } from '../templates/graphic.ts';
import { assetIdsOf, isTemplate, itemsOf, MAIN_TRACK, type TemplateItem } from '../timeline/timeline.ts';
import { sizeFor } from '../tools/inputs.ts';
import { count, listed, quoted } from '../words.ts';
import { coveredText } from './covered-text.ts';
import type { CardStill } from './plan.ts';
import type { Rehearsal, RowGraphics } from './rehearsal.ts';
import type { RehearsalState } from './rehearsal-state.ts';

/** What a rehearsal draws, and then the same for each row of its recipes. */
export function graphicsIn(rehearsal: Rehearsal, state: RehearsalState, row?: string): RowGraphics[] {
  const inRows = rehearsal.steps.flatMap(({ nested }) => nested?.graphics ?? []);
  const nested = row === undefined ? inRows : inRows.map((each) => ({ ...each, row }));
  const [graphics, covered] = [templatesIn(rehearsal, state), coveredText(rehearsal.before, rehearsal.after)];
  return graphics.length + covered.length > 0 ? [{ row, graphics, covered }, ...nested] : nested;
}

/** The templates that a rehearsal adds, changes or gives another shape, in each shape that they will be seen in. */
function templatesIn({ steps, before, after, pending }: Rehearsal, state: RehearsalState): Graphic[] {
  if (!itemsOf(after).some(isTemplate)) return [];
  const shapes = steps.flatMap(({ effect }) => (effect.kind === 'render' && effect.shapes) || []);
  const sizes: Size[] = [...new Set(shapes)].map((shape) => sizeFor(shape, Math.min(after.width, after.height)));
  const reshaped = sizes.length > 0 || before.width !== after.width || before.height !== after.height;
  const contentOf = (item: TemplateItem) => JSON.stringify([item.id, item.values, item.media, item.length]);
  const unchanged = new Set(reshaped ? [] : itemsOf(before).filter(isTemplate).map(contentOf));
  const used = assetIdsOf(after).flatMap((id) => pending.get(id) ?? state.assets.get(id) ?? []);
  const assets = new Map(used.map((asset) => [asset.id, asset]));
  return after.tracks.flatMap(({ id, items }) =>
    items
      .filter(isTemplate)
      .filter((item) => !unchanged.has(contentOf(item)))
      .flatMap((item) =>
        (sizes.length > 0 ? sizes : [after]).map((size) => graphicOf(item, assets, size, id !== MAIN_TRACK)),
      ),
  );
}

const lettersIn = ({ values }: Graphic) => sum(Object.values(values), ({ length }) => length);

const fillingOf = ({ values, media }: Graphic) => JSON.stringify([values, media]);

/** The first row, and the one with the most text, each in a scene of its own rather than an end card that all share. */
export function stillsOf(rows: RowGraphics[]): CardStill[] {
  const [first = [], ...others] = rows.map(({ graphics }) => graphics.map(fillingOf));
  const shared = new Set(first.filter((filling) => others.every((each) => each.includes(filling))));
  const stills = rows.flatMap(({ row, graphics }) => {
    const own = graphics.filter((each) => !shared.has(fillingOf(each)));
    const graphic = greatest(own.length > 0 ? own : graphics, lettersIn);
    return row !== undefined && graphic ? { row, graphic } : [];
  });
  return [...new Set([stills[0], greatest(stills, ({ graphic }) => lettersIn(graphic))])].flatMap((each) => each ?? []);
}

const MOST_NAMED = 10;

/** A line for each problem, with the rows that have it. */
export function problemsByRow(found: { row?: string; problem: string }[]): string[] {
  const lines = Array.from(
    group(found, ({ problem }) => problem),
    ([problem, each]) => {
      const rows = [...new Set(each.flatMap(({ row }) => (row === undefined ? [] : quoted(row))))];
      return rows.length > 0 ? `${listed(rows, MOST_NAMED)}: ${problem}` : problem;
    },
  );
  const rest = lines.length - MOST_NAMED;
  return rest > 0
    ? [...lines.slice(0, MOST_NAMED), `There ${rest > 1 ? 'are' : 'is'} ${count(rest, 'more problem')} of this kind.`]
    : lines;
}
