import { group } from 'd3-array';
import { shapeOf } from '../../domain/templates/canvas.ts';
import { checkLayout } from '../../domain/templates/check.ts';
import { type Filling, PLACEHOLDER, withSamples } from '../../domain/templates/filling.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { previewGraphic } from '../../domain/templates/preview.ts';
import { isFixedPicture, type SavedTemplate } from '../../domain/templates/saved.ts';
import { TEMPLATE_SHAPES } from '../../domain/templates/video.ts';
import { listed } from '../../domain/words.ts';
import type { GraphicFiles } from './fonts.ts';
import { layOut } from './layout.ts';

/** A sentence for each text that cannot be read, with the shapes that it happens in. Refuses what cannot be drawn. */
export async function layoutProblems(graphics: Graphic[], files: GraphicFiles): Promise<string[]> {
  const reports = await Promise.all(
    graphics.map(async (graphic) => {
      const { problems } = await checkLayout(await layOut(graphic, files));
      return problems.map((problem) => ({ problem, shape: shapeOf(graphic) }));
    }),
  );
  return Array.from(
    group(reports.flat(), ({ problem }) => problem),
    ([problem, found]) => `In ${listed([...new Set(found.map(({ shape }) => shape))])}, ${problem}.`,
  );
}

/**
 * Tries a template in three shapes, with no brand. Its layout is judged on its samples. It is also laid out with every
 * slot filled and with the fewest, so that no part of its CSS is left to be refused later.
 */
export async function tryTemplate(template: Pick<SavedTemplate, 'html' | 'slots' | 'seconds' | 'overlay'>) {
  const { slots } = template;
  const fixed: Filling = {
    values: {},
    media: Object.fromEntries(slots.filter(isFixedPicture).map(({ name }) => [name, PLACEHOLDER])),
  };
  const inShapes = (filling: Filling) =>
    Object.values(TEMPLATE_SHAPES).map((size) => previewGraphic(template, filling, size));
  const noFiles = { pathOf: () => Promise.reject(new Error('A template with no brand reads no file.')) };
  const required = slots.filter((slot) => slot.required);
  for (const graphic of [withSamples(fixed, slots, true), withSamples(fixed, required)].flatMap(inShapes))
    await layOut(graphic, noFiles);
  return layoutProblems(inShapes(withSamples(fixed, slots)), noFiles);
}
