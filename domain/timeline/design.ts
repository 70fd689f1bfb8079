import { z } from 'zod';

const fraction = z.number().min(0).max(1);

/** How an overlay is drawn. Lengths are fractions of the canvas's shorter side, so one design suits every shape. */
export function designSchemas<Colour extends z.ZodType<string>>(colour: Colour) {
  const fill = z.strictObject({ colour, opacity: fraction.default(1) });
  const panel = fill.extend({
    shape: z.enum(['box', 'pill', 'circle']).default('box'),
    padding: z.number().min(0).max(0.15).default(0.02),
    radius: z.number().min(0).max(0.2).default(0).describe("Of a box's corners"),
    edge: colour.optional().describe('A bar down the side of a box, or a ring around another shape'),
  });
  const row = z.strictObject({
    size: z.number().min(0.015).max(0.5),
    colour,
    bold: z.boolean().default(true),
    typeface: z.enum(['grotesque', 'condensed', 'serif']).optional().describe('Unless the brand has a font'),
    gap: z.number().min(0).max(0.2).default(0).describe('Above it'),
    panel: panel.optional().describe('Behind this row alone'),
  });
  const design = z.strictObject({
    align: z.enum(['left', 'centre', 'right']).default('centre'),
    rows: z.array(row).min(1).max(6),
    panel: panel.optional().describe('Behind all the rows'),
    backdrop: fill.extend({ glow: colour.optional() }).optional().describe('Over the whole picture'),
  });
  return { design, row };
}
