import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { fairSlots } from '../../domain/fair-slots.ts';
import { derivedId } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import { even } from '../../domain/numbers.ts';
import { type Asset, asPlayed } from '../../domain/projects/asset.ts';
import { fillingFor, PLACEHOLDER, requireFilled, slotNamed, withSamples } from '../../domain/templates/filling.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { TEMPLATE_LIMITS } from '../../domain/templates/limits.ts';
import { previewGraphic, withPlaceholders } from '../../domain/templates/preview.ts';
import { canvasSide } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import { getAsset, getAssets, noteExport, saveAsset } from '../../store/projects/assets.ts';
import { getTemplate } from '../../store/templates/templates.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import { defineOperation } from '../operation.ts';
import { ownRun } from '../runs/view.ts';
import { aboutRun } from '../schemas.ts';
import { aboutTemplate } from './templates.ts';

const MAX_STILL_PIXELS = 2160;
/** The shorter side of a card's still. */
const CARD_PIXELS = 720;

// One at a time, so that a gallery cannot take the server's cores.
const inSlot = fairSlots(1);

const stillSide = canvasSide.max(MAX_STILL_PIXELS);

export const drawTemplate = defineOperation({
  summary: 'A still of a template with the brand, as a data URL. A slot that is left out shows its sample.',
  role: 'viewer',
  route: 'POST /templates/{template}/still',
  input: aboutTemplate.extend({
    slots: z
      .record(z.string().max(LIMITS.nameCharacters), z.string().max(LIMITS.textCharacters))
      .default({})
      .describe('A media slot takes an asset id. An empty value leaves a slot out'),
    width: stillSide.default(540),
    height: stillSide.default(960),
    at: z.number().min(0).max(TEMPLATE_LIMITS.seconds).optional().describe('By default, when the most text shows'),
  }),
  output: z.object({ image: z.string(), at: z.number(), warnings: z.array(z.string()) }),
  async handle({ template: name, version, slots, width, height, at: wanted }, caller) {
    const { db, workspace, storage } = caller;
    const template = await getTemplate(db, workspace, { name, version });
    const { brand } = await settingsOf(db, workspace);
    const given = Object.entries(slots);
    const unset = template.slots.filter((slot) => !given.some(([typed]) => slotNamed(template.slots, typed) === slot));
    const filling = withSamples(fillingFor(template, brand, given), unset);
    requireFilled(template.slots, filling);

    const ids = Object.values(filling.media).filter((id) => id !== PLACEHOLDER);
    const media = (await getAssets(db, workspace, ids)).map(asPlayed);
    const unfit = media.find(({ picture }) => !picture);
    if (unfit) refuse(`${quoted(unfit.name)} is not a picture or a video.`);
    const [font] = await getAssets(db, workspace, brand.font ? [brand.font] : []);
    const look = { width, height, colours: brand.colours, font: font?.file };
    const graphic = previewGraphic(template, filling, look, new Map(media.map((asset) => [asset.id, asset])));

    const { layoutProblems } = await import('../../adapters/graphics/check.ts');
    const { drawPreview, fullestMoment } = await import('../../adapters/graphics/preview.ts');
    const format = template.overlay ? 'png' : 'jpg';
    return inSlot({ workspace }, async () => {
      const at = wanted ?? (await fullestMoment(caller, graphic));
      const image = (await drawPreview(caller, graphic, format, at)).toString('base64');
      return {
        image: `data:image/${format === 'png' ? 'png' : 'jpeg'};base64,${image}`,
        at,
        warnings: await layoutProblems([graphic], storage),
      };
    });
  },
});

const storedFile = z.object({ path: z.string() });

export const getTemplateFiles = defineOperation({
  summary: "The brand's logo and font, and a template's fixed pictures, for drawing it on another machine.",
  role: 'viewer',
  input: aboutTemplate.partial(),
  output: z.object({
    logo: storedFile.nullable(),
    font: storedFile.nullable(),
    refs: z.array(storedFile.extend({ name: z.string() })),
  }),
  async handle({ template: name, version }, { db, workspace, storage }) {
    const { brand } = await settingsOf(db, workspace);
    const { refs = {} } = name ? await getTemplate(db, workspace, { name, version }) : {};
    async function fileOf(id: string) {
      return { path: await storage.pathOf(asPlayed(await getAsset(db, workspace, id)).file) };
    }
    return {
      logo: brand.logo ? await fileOf(brand.logo) : null,
      font: brand.font ? await fileOf(brand.font) : null,
      refs: await Promise.all(Object.entries(refs).map(async ([file, id]) => ({ name: file, ...(await fileOf(id)) }))),
    };
  },
});

/** At most as large as a card shows it. A template looks the same at any size of one shape. */
function forCard(graphic: Graphic): Graphic {
  const shrink = Math.min(1, CARD_PIXELS / Math.min(graphic.width, graphic.height));
  return { ...withPlaceholders(graphic), width: even(graphic.width * shrink), height: even(graphic.height * shrink) };
}

export const getPlanStills = defineOperation({
  summary: "Stills of a batch's first row and of its longest, as they would be made. They are kept for three hours.",
  role: 'viewer',
  route: 'GET /runs/{run}/stills',
  input: aboutRun.extend({ planHash: z.string().max(200) }),
  output: z.array(storedFile.extend({ row: z.string() })),
  async handle(input, caller) {
    const { db, workspace, storage } = caller;
    const run = await ownRun(caller, input.run);
    const plan = run.plans.find(({ hash }) => hash === input.planHash);
    if (!plan) throw new Refusal('refused', 'The run has no plan with that hash.');
    const { drawPreview } = await import('../../adapters/graphics/preview.ts');
    const stills = (plan.stills ?? []).map(async ({ row, ...still }) => {
      const graphic = forCard(still.graphic);
      const image = await inSlot({ workspace }, () => drawPreview(caller, graphic, 'jpg'));
      const file = await storage.withScratch(async (folder) => {
        await writeFile(join(folder, 'still'), image);
        return storage.keep(join(folder, 'still'), 'jpg');
      });
      const { width, height } = graphic;
      const id = derivedId('asset', workspace, file);
      const asset: Asset = { id, name: 'still.jpg', file, kind: 'image', duration: 0, picture: { width, height } };
      await saveAsset(db, workspace, asset, true);
      await noteExport(db, workspace, run.project, id);
      return { row, path: await storage.pathOf(file) };
    });
    return Promise.all(stills);
  },
});
