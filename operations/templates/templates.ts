import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { personText } from '../../domain/runs/signals.ts';
import { refsFor } from '../../domain/templates/filling.ts';
import { TEMPLATE_LIMITS } from '../../domain/templates/limits.ts';
import {
  isFixedPicture,
  noSuchTemplate,
  SHIPPED,
  type TemplateSummary,
  templateName,
  templateVersion,
} from '../../domain/templates/saved.ts';
import { SLOT_TYPES } from '../../domain/templates/slots.ts';
import { quoted } from '../../domain/words.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { shippedNames, templateFrom } from '../../store/templates/shipped.ts';
import * as store from '../../store/templates/templates.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { requireNoBrake } from '../purchases/check.ts';
import { assetId, noInput } from '../schemas.ts';
import { askWorker } from '../workflows.ts';
import { audited } from '../workspaces/audited.ts';

/** Two replies, each of which may be long. */
const WRITE_WITHIN_SECONDS = 600;

export const aboutTemplate = z.strictObject({ template: templateName, version: templateVersion.optional() });

const templateView = z.object({
  name: z.string(),
  /** 0 for a shipped one. */
  version: z.int(),
  title: z.string().nullable(),
  description: z.string().nullable(),
  seconds: z.number(),
  overlay: z.boolean(),
  slots: z.array(
    z.object({
      name: z.string(),
      type: z.enum(SLOT_TYPES),
      required: z.boolean(),
      default: z.string().optional(),
      sample: z.string().optional(),
      description: z.string().optional(),
    }),
  ),
  /** The asset id of each fixed picture, by its file name. */
  refs: z.record(z.string(), z.string()),
});

/** `warnings` are about its layout, when it is filled with its samples. */
const savedView = templateView.extend({ warnings: z.array(z.string()) });

const toTemplateView = ({ name, version, title, description, seconds, overlay, slots, refs }: TemplateSummary) => ({
  name,
  version,
  title: title ?? null,
  description: description ?? null,
  seconds,
  overlay,
  slots: slots.filter((slot) => !isFixedPicture(slot)),
  refs,
});

/** A new version keeps those pictures of the one before that it still shows and is not given again. */
async function save(caller: Caller, { name, html, refs }: { name: string; html: string; refs: string[] }) {
  const { db, workspace, actor } = caller;
  if (html.includes('\0')) refuse('That is not an HTML file: it holds a null character.');
  const { slots } = await templateFrom({ name, version: SHIPPED, html, refs: {} });
  const assets = await getAssets(db, workspace, refs);
  const unfit = assets.find(({ kind }) => kind !== 'image' && kind !== 'video');
  if (unfit) refuse(`${quoted(unfit.name)} is not a picture or a video, so a template cannot show it.`);
  const earlier = await store.findTemplate(db, workspace, name);
  const pictures = refsFor(slots, new Map(assets.map((asset) => [asset.name, asset.id])), earlier?.refs);
  const template = await templateFrom({ name, version: SHIPPED, html, refs: pictures });

  const { tryTemplate } = await import('../../adapters/graphics/check.ts');
  const warnings = await tryTemplate(template);
  return { ...toTemplateView(await store.saveTemplate(db, workspace, template, actor)), warnings };
}

export const addTemplate = defineOperation({
  summary: 'Check a template in three shapes, and save it. Under a name that exists, it is a new version.',
  role: 'editor',
  route: 'POST /templates',
  input: z.strictObject({
    name: templateName,
    html: z
      .string()
      .min(1, 'The template is empty')
      .overwrite((html) => html.toWellFormed()),
    refs: z
      .array(assetId)
      .max(TEMPLATE_LIMITS.slots)
      .default([])
      .describe('The pictures that a `src` names by file name'),
  }),
  output: savedView,
  handle: (input, caller) => save(caller, input),
});

export const writeTemplate = defineOperation({
  summary: 'Have the language model write a template from a description. It is checked and saved like any other.',
  role: 'editor',
  route: 'POST /templates/write',
  rate: 'plans',
  input: z.strictObject({
    name: templateName,
    description: personText(LIMITS.textCharacters).min(1),
    from: templateName.optional().describe('A template to change, in place of starting from nothing'),
  }),
  output: savedView.extend({ tokens: z.object({ input: z.int(), output: z.int() }) }),
  async handle({ name, description, from }, caller) {
    const { db, workspace } = caller;
    await requireNoBrake(caller);
    const base = from === undefined ? undefined : await store.getTemplate(db, workspace, { name: from });
    const job = { workspace, description, from: base && { name: base.name, version: base.version } };
    type Written = { html: string; refs: string[]; tokens: Record<'input' | 'output', number> };
    const { tokens, ...written } = await askWorker<Written>(caller, 'writeTemplate', job, WRITE_WITHIN_SECONDS);
    return { ...(await save(caller, { name, ...written })), tokens };
  },
});

export const listTemplates = defineOperation({
  summary: "The workspace's own templates at their newest version, and then the shipped ones.",
  role: 'viewer',
  route: 'GET /templates',
  input: noInput,
  output: z.array(templateView),
  handle: async (_, { db, workspace }) => (await store.listTemplates(db, workspace)).map(toTemplateView),
});

export const getTemplate = defineOperation({
  summary: 'A template, with its HTML: the newest version, or an earlier one.',
  role: 'viewer',
  route: 'GET /templates/{template}',
  input: aboutTemplate,
  output: templateView.extend({ html: z.string() }),
  async handle({ template: name, version }, { db, workspace }) {
    const template = await store.getTemplate(db, workspace, { name, version });
    return { ...toTemplateView(template), html: template.html };
  },
});

export const removeTemplate = defineOperation({
  summary:
    "Remove one of the workspace's templates. Projects, approved plans and schedules keep the version they have.",
  role: 'editor',
  route: 'DELETE /templates/{template}',
  input: aboutTemplate.pick({ template: true }),
  output: z.object({ name: z.string() }),
  handle({ template: name }, caller) {
    async function remove(tx: Caller['db']) {
      if (await store.removeTemplate(tx, caller.workspace, name)) return { name };
      if (!(await shippedNames()).includes(name)) throw noSuchTemplate(name);
      throw new Refusal('refused', `${quoted(name)} comes with Greenlight, so it cannot be removed.`);
    }
    return audited(caller, 'template_removed', remove, { name });
  },
});
