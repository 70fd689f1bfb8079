import { z } from 'zod';
import { isUrl } from '../../adapters/feeds/feed.ts';
import { Refusal } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { toBatchRows } from '../../domain/recipes/batch.ts';
import { type Recipe, recipe, slotKey } from '../../domain/recipes/recipe.ts';
import { isFixedPicture, type TemplateSummary } from '../../domain/templates/saved.ts';
import { SHAPES_SLOT, TEMPLATE_SHAPES, videoSteps } from '../../domain/templates/video.ts';
import { saveRecipe } from '../../store/recipes/recipes.ts';
import { getTemplate } from '../../store/templates/templates.ts';
import { defineOperation } from '../operation.ts';
import { readTable, tableInput } from '../recipes/inputs.ts';
import { aboutTemplate } from './templates.ts';

const NAME_CHARACTERS = 60;
const aboutNewest = aboutTemplate.pick({ template: true });

/** A recipe that has the template's slots. One that is left empty takes the template's own default. */
function recipeFor({ name, slots: all }: TemplateSummary): Recipe {
  const slots = all.filter((slot) => !isFixedPicture(slot));
  const declared = slots.map(({ name: slot, type, required, description }) => [
    slotKey(slot),
    { type: type === 'media' ? type : 'text', ...(!required && { default: '' }), ...(description && { description }) },
  ]);
  const filled = Object.fromEntries(slots.map((slot) => [slot.name, `{{${slotKey(slot.name)}}}`]));
  return parseInput(recipe, {
    name: `${name.slice(0, NAME_CHARACTERS)} template`,
    description: `The ${name} template as a video in each shape. It buys nothing.`,
    slots: { ...Object.fromEntries(declared), [SHAPES_SLOT]: { default: Object.keys(TEMPLATE_SHAPES).join(', ') } },
    steps: videoSteps(name, filled, `{{${SHAPES_SLOT}}}`, '9:16'),
  });
}

export const previewTemplateRows = defineOperation({
  summary: "A table's rows as slots for `drawTemplate`. Nothing is fetched or stored.",
  role: 'viewer',
  input: aboutNewest.extend({
    rows: tableInput.shape.rows.unwrap(),
    given: z.array(z.string()).max(1000).default([]).describe('The slots that have a value for every row'),
  }),
  output: z.object({
    /** `linked` names the media slots whose cell is a URL, which only a batch fetches. */
    rows: z.array(
      z.object({
        label: z.string(),
        slots: z.record(z.string(), z.string()),
        linked: z.array(z.string()),
        problem: z.string().nullable(),
      }),
    ),
    notes: z.array(z.string()),
  }),
  async handle({ template: name, rows: text, given }, caller) {
    const template = await getTemplate(caller.db, caller.workspace, { name });
    const made = recipeFor(template);
    const meant = Object.fromEntries([...given, SHAPES_SLOT].map((slot) => [slotKey(slot), '']));
    const table = await readTable(caller, made, text, meant);
    const unlinked = table.rows.map((row) => {
      const cells = Object.entries(row.slots);
      const linked = cells.flatMap(([key, cell]) => (made.slots[key]?.type === 'media' && isUrl(`${cell}`) ? key : []));
      return { ...row, linked, slots: Object.fromEntries(cells.filter(([key]) => !linked.includes(key))) };
    });
    const { withMedia } = await import('../../adapters/feeds/media.ts');
    const slotsAmong = (keys: string[]) =>
      template.slots.map((slot) => slot.name).filter((slot) => keys.includes(slotKey(slot)));
    const rows = toBatchRows(await withMedia(caller, made, unlinked)).map(
      ({ label, slots, problem = null }, index) => ({
        label,
        slots: Object.fromEntries(slotsAmong(Object.keys(slots)).map((slot) => [slot, `${slots[slotKey(slot)]}`])),
        linked: slotsAmong(unlinked[index]?.linked ?? []),
        problem,
      }),
    );
    return { rows, notes: table.notes };
  },
});

export const saveTemplateRecipe = defineOperation({
  summary: 'Save a recipe that makes a video of a template, for a batch or a schedule. It replaces no other recipe.',
  role: 'editor',
  input: aboutNewest,
  output: z.object({ recipe: z.string(), version: z.int() }),
  async handle({ template: name }, { db, workspace, actor }) {
    const made = recipeFor(await getTemplate(db, workspace, { name }));
    for (let copy = 1; ; copy++) {
      try {
        const named = { ...made, name: copy === 1 ? made.name : `${made.name} ${copy}` };
        return { recipe: named.name, version: (await saveRecipe(db, workspace, named, actor, 0)).version };
      } catch (error) {
        if (!(error instanceof Refusal && error.code === 'conflict')) throw error;
      }
    }
  },
});
