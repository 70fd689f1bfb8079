import { z } from 'zod';
import { refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { personText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { brand } from '../../domain/workspaces/workspace.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { changeBrand } from '../../store/workspaces/brand.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import { defineOperation } from '../operation.ts';
import { assetId, noInput } from '../schemas.ts';
import { audited } from './audited.ts';

export const getBrand = defineOperation({
  summary: "The workspace's brand: name, voice, narrator, colours, logo and font.",
  role: 'viewer',
  input: noInput,
  output: brand,
  handle: async (_, { db, workspace }) => (await settingsOf(db, workspace)).brand,
});

export const setBrand = defineOperation({
  summary: 'Change the parts of the brand that are given. Null clears one.',
  role: 'admin',
  input: z.strictObject({
    name: personText(LIMITS.nameCharacters).min(1).nullish(),
    voice: personText(LIMITS.textCharacters).min(1).nullish(),
    narrator: personText(LIMITS.nameCharacters).min(1).nullish(),
    colours: brand.shape.colours.nullable(),
    logo: assetId.nullish(),
    font: assetId.nullish(),
  }),
  output: brand,
  async handle(changes, caller) {
    const { db, workspace } = caller;
    for (const [part, kind] of [
      ['logo', 'image'],
      ['font', 'font'],
    ] as const) {
      const [asset] = await getAssets(db, workspace, changes[part] ? [changes[part]] : []);
      if (asset && asset.kind !== kind)
        refuse(`${quoted(asset.name)} cannot be the ${part}: its kind is ${asset.kind}, not ${kind}.`);
    }
    return audited(caller, 'brand_changed', (tx) => changeBrand(tx, workspace, changes), { changes });
  },
});
