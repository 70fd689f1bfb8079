import { z } from 'zod';
import { designSchemas } from '../../timeline/design.ts';
import { colour, easing, effect, textStyle } from '../../timeline/timeline.ts';
import { signerKey } from '../../workspaces/workspace.ts';

export const OFFICIAL_PACK = 'greenlight';
export const MAX_PACK_BYTES = 256 * 1024;
export const MAX_PACKS = 50;
const MAX_ENTRIES = 100;

const entryName = z
  .string()
  .max(60)
  .regex(/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/, 'Expected a name such as lower-third');
const line = (most: number) =>
  z
    .string()
    .max(most)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Expected one line of text');
const named = <Entry extends z.ZodType>(entry: Entry) =>
  z
    .record(entryName, entry)
    .refine((entries) => Object.keys(entries).length <= MAX_ENTRIES, `The limit is ${MAX_ENTRIES}`)
    .default({});

const about = {
  description: line(200),
  aliases: z.array(entryName).max(10).default([]).describe('Other names that a request may use'),
};

const paint = z
  .union([colour, z.enum(['accent', 'onAccent'])])
  .describe("accent is the brand's first colour, or else the pack's; onAccent is black or white to suit it");
const { design, row } = designSchemas(paint);

const overlay = design.extend({
  ...about,
  rows: z
    .array(
      row.extend({
        slot: z.enum(['text', 'detail', 'action']).describe("The tool's input that fills it"),
        default: line(200).optional().describe('A row with no words is left out, but the text row needs some'),
      }),
    )
    .min(1)
    .max(6),
  position: textStyle.shape.position,
  at: z.enum(['start', 'end', 'after']).default('start').describe('after makes the piece longer'),
  seconds: z.number().min(0.5).max(60),
  counts: z.boolean().default(false).describe('Its text counts the seconds down'),
  motion: entryName.optional().describe("One of this pack's motions"),
});

const curve = (least: number, most: number) =>
  z
    .array(
      z.strictObject({
        at: z.number().min(0).max(10),
        value: z.number().min(least).max(most),
        easing: easing.optional(),
      }),
    )
    .min(2)
    .max(30)
    .refine((points) => points.every(({ at }, index) => at > (points[index - 1]?.at ?? -1)), 'Times must increase')
    .optional();
const curves = z
  .strictObject({ opacity: curve(0, 1), scale: curve(0, 10), x: curve(-2, 2), y: curve(-2, 2) })
  .describe('Keyframes in seconds. opacity and scale multiply what the item rests at; x and y add to it');
const motion = z.strictObject({ ...about, enter: curves.default({}), exit: curves.default({}) });

const look = z.strictObject({ ...about, ...effect.options[0].omit({ type: true }).shape });

/** A plugin. It is data alone: nothing in it is ever run, fetched or handed to ffmpeg as written. */
export const pack = z
  .strictObject({
    $schema: line(500).optional(),
    format: z.literal(1),
    name: entryName,
    version: z
      .string()
      .max(40)
      .regex(/^\d+\.\d+\.\d+$/, 'Expected a version such as 1.0.0'),
    description: line(200),
    accent: colour.default('#ffc53d'),
    overlays: named(overlay),
    motions: named(motion),
    looks: named(look),
    signature: z.strictObject({ key: signerKey, value: z.string().regex(/^[0-9a-f]{128}$/) }).optional(),
  })
  .superRefine(({ overlays, motions }, context) => {
    for (const [name, { motion: wanted, rows }] of Object.entries(overlays)) {
      const complain = (field: string, message: string) =>
        context.addIssue({ code: 'custom', path: ['overlays', name, field], message });
      if (wanted && !Object.hasOwn(motions, wanted)) complain('motion', `The pack has no motion ${wanted}`);
      if (!rows.some(({ slot }) => slot === 'text')) complain('rows', 'One row must take the slot "text"');
    }
  });

export type Pack = z.infer<typeof pack>;
export type Overlay = z.infer<typeof overlay>;
export type Motion = z.infer<typeof motion>;

/** `signer` is the key whose signature was verified when it was installed. */
export interface Installed {
  pack: Pack;
  signer: string | null;
}
