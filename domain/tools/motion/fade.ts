import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, END, FIRST, LAST, OF, START } from '../../offline-planner/vocabulary.ts';
import { formatSeconds } from '../../time.ts';
import { fadeIn, fadeOut } from '../../timeline/keyframes.ts';
import { extentOf } from '../../timeline/ranges.ts';
import { endOf, type Item, isAudible, isVisible, mainItems, type Property, rangeOf } from '../../timeline/timeline.ts';
import { editItems, nameOf, selectItems } from '../editing/items.ts';
import { scope, seconds, toLength } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

const WAY = `((in|up) [from black] #direction=in|(out [to black]|to black|away) #direction=out|from black #direction=in|
    in (and|&|/) [a] [fade] out #direction=both)`;
const FADED = `({target:scope}|[the] (audio|sound) #only=sound [${OF} {target:scope}]|{target:items} 's (audio|sound)
  #only=sound)`;
export const OVER = '(over|for|in|lasting|of|across|taking) {seconds:seconds}';
const FADE_DETAIL = `[${OVER}|[over|during|in|for] (${FIRST} #direction=in|${LAST} #direction=out) {seconds:span}|
  (at|to|on) (${START} #direction=in|${END} #direction=out) [of {target:scope}]|over {seconds:count}|
  {seconds:seconds} [long|each [way]]|(slowly|gently|gradually) #slow=yes|smoothly|nicely|to black #direction=out|
  from black #direction=in]*`;

const fade = defineTool({
  name: 'motion.fade',
  description: 'Fade picture and sound in or out. With no target, the piece as a whole fades at its start or end.',
  input: z.object({
    target: scope,
    direction: z.enum(['in', 'out', 'both']),
    seconds: seconds.max(60).optional().describe('1 when left out'),
    only: z.enum(['picture', 'sound']).optional(),
  }),
  risk: 'edits',
  examples: ['fade out at the end', 'fade in the first clip over 2 seconds', 'fade the music out'],
  phrases: [
    phrase(
      `([slowly #slow=yes|gently #slow=yes] fade (${WAY} [on] [${FADED}]|${FADED} [${WAY}])|
        (make|have|let) ${FADED} [slowly #slow=yes|gently #slow=yes] fade ${WAY}|ease {target:items} ${WAY}|
        fade (in ${START} #direction=in|out ${END} #direction=out|${START} in #direction=in|${END} out #direction=out)
        [of {target:scope}]|${FADED} should fade ${WAY}|
        (${ADD}|end with|start with|open with|finish with) ${A} [{seconds:seconds}|(slow|gentle|long) #slow=yes|
        quick #quick=yes|short #quick=yes|nice|smooth|(audio|sound) #only=sound]* (fade [${WAY}]|fadeout #direction=out|
        fadein #direction=in) [effect] [(to|on|for) ${FADED}]|give ${FADED} a [{seconds:seconds}] fade ${WAY}|
        (start|open|end|finish) [{:whole}] (with|on) a [{seconds:seconds}] fade [${WAY}]) ${FADE_DETAIL}`,
      ({ slow, quick, ...fields }, { words, it, findItems, timeline }) => {
        const direction =
          fields.direction ?? (/^(start|open)/i.test(words) ? 'in' : /^(end|finish)/i.test(words) ? 'out' : undefined);
        if (!direction) throw new Unclear('In, out or both?', ['in', 'out', 'in and out']);
        // After a clause about one item, a bare "fade out" may be of that item or of the piece.
        const edge = mainItems(timeline).at(direction === 'in' ? 0 : -1);
        if (
          it &&
          it.by !== 'all' &&
          !('target' in fields) &&
          !/start|begin|open|end|finish|first|last|final|closing|black/i.test(words) &&
          !findItems(it).every((item) => item === edge)
        ) {
          const way = direction === 'both' ? 'in and out' : direction;
          const length = fields.seconds ? ` over ${fields.seconds} s` : '';
          const suggestions = ['it', 'the whole video'].map((what) => `fade ${what} ${way}${length}`);
          throw new Unclear('Fade that, or the whole piece?', suggestions);
        }
        return { seconds: slow ? 2 : quick && 0.5, ...fields, direction };
      },
    ),
  ],
  effect({ target, direction, seconds: wanted, only }, context) {
    const fits = (item: Item): item is Item =>
      only === 'sound' ? isAudible(item) : only !== 'picture' || isVisible(item);
    const items = selectItems(context, target, fits, only ?? 'picture or sound');
    // The pieces of one sound fade as one, as the whole timeline does.
    const isOneSound = items.every((item) => item.kind === 'audio' && item.name === items[0].name);
    const together = !target || isOneSound ? extentOf(items) : undefined;
    const asked = toLength(context.timeline, wanted ?? 1);

    const faded = items.flatMap((item) => {
      const { start, end } = together ?? rangeOf(item);
      const room = (end - start) / (direction === 'both' ? 2 : 1);
      if (wanted && asked > room)
        refuse(`${together ? 'It' : nameOf([item])} is only ${formatSeconds(end - start)} long.`);
      const length = wanted ? asked : Math.min(asked, Math.floor((end - start) / 2));
      const properties: Property[] = [];
      if (only !== 'sound' && isVisible(item)) properties.push('opacity');
      if (only !== 'picture' && isAudible(item)) properties.push('gain');
      let result = item;
      for (const property of properties) {
        if (direction !== 'out' && item.start < start + length)
          result = fadeIn(result, property, { start, end: start + length });
        if (direction !== 'in' && endOf(item) > end - length)
          result = fadeOut(result, property, { start: end - length, end });
      }
      return result === item ? [] : result;
    });
    const what = `${only ? `the ${only} of ` : ''}${target ? nameOf(items) : 'the whole piece'}`;
    const change = `Fade ${what} ${direction === 'both' ? 'in and out' : direction} over ${formatSeconds(asked)}`;
    return editItems(change, faded);
  },
});

export const FADE_TOOLS: Tool[] = [fade];
