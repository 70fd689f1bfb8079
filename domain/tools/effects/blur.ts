import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { askFor, phrase } from '../../offline-planner/phrase.ts';
import { ranged } from '../../offline-planner/range-phrases.ts';
import { OF, REMOVE } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { effectOf, effectsOf } from '../../timeline/timeline.ts';
import { picturesIn, withEffect } from '../editing/items.ts';
import { mapSelection, SEEN_SECONDS, selectDuring } from '../editing/selection.ts';
import { scope } from '../inputs.ts';
import { defineTool } from '../tool.ts';
import { ABOUT_AREA, AREA, area, describeArea, regionOf, sourceRegion, WHOLE } from './regions.ts';

/** Leaves room for an item's other effects, of which it has one of each type. */
const MOST_BLURS = LIMITS.itemEffects - 8;

export const blur = defineTool({
  name: 'timeline.blur',
  description:
    'Blur a region of the picture, to hide what is there. It stays on that part of the footage through zooms and reframing, but does not follow what moves.',
  input: z.object({
    target: scope,
    during,
    area: area.optional().describe(`${ABOUT_AREA}. The whole picture when left out`),
    remove: z.boolean().default(false).describe('Take every blur off'),
  }),
  risk: 'edits',
  examples: ['blur the top right corner from 2 to 4 seconds'],
  phrases: [
    ...ranged([
      phrase(`(blur|blur out) (${AREA} [${OF} {target:scope}]|{target:scope})`),
      phrase(`${REMOVE} the (blur|blurs) [${OF} {target:scope}]|unblur {target:scope}`, ({ target }) => ({
        target,
        remove: true,
      })),
    ]),
    phrase(
      '(blur|blur out) (the|my|her|his|their) (face|faces|name|address|logo|screen|[licence|license|number] plate)',
      askFor('Where in the frame is it?', [
        'blur the top left',
        'blur the top right',
        'blur the centre',
        'blur the bottom',
      ]),
    ),
  ],
  effect({ target, during: when, area: where, remove }, context) {
    const pictures = picturesIn(context, target);
    if (remove) {
      const blurred = pictures.filter((item) => effectOf(item, 'blur'));
      if (blurred.length === 0) refuse('Nothing there is blurred.');
      const selection = selectDuring(context, when ? pictures : blurred, when, SEEN_SECONDS);
      return mapSelection(selection, `Take the blur off ${selection.name}`, (item) =>
        withEffect(item, 'blur', undefined),
      );
    }
    const selection = selectDuring(context, pictures, when, SEEN_SECONDS);
    const regions = new Map(
      selection.items.map((item) => [item, where ? sourceRegion(item, regionOf(where), context) : WHOLE]),
    );
    if (![...regions.values()].some(Boolean)) refuse(`Nothing of ${selection.name} shows in that part of the frame.`);
    return mapSelection(selection, `Blur ${where ? `${describeArea(where)} of ` : ''}${selection.name}`, (item) => {
      const region = regions.get(item);
      if (effectsOf(item, 'blur').length >= MOST_BLURS)
        refuse(`A clip can have at most ${MOST_BLURS} blurred regions.`);
      return region ? { ...item, effects: [...(item.effects ?? []), { type: 'blur', region }] } : item;
    });
  },
});
