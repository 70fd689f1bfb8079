import { phrase } from '../../offline-planner/phrase.ts';
import { A, ADD } from '../../offline-planner/vocabulary.ts';
import type { Source } from '../../planning/references.ts';
import { isTemplate, itemsOf } from '../../timeline/timeline.ts';
import { readTimingOrWords, TIMING_OR_WORDS } from '../editing/timing.ts';
import { entriesNamed } from '../plugins/policy.ts';

const PLACES = [1, 2, 3, 4, 5];
const slot = (place: number) =>
  `[the] {slot${place}:words} [set to|to|as|of|=] ({value${place}:text}|{value${place}:source})`;
/** "name 'Rye', price '$4' and photo rye.jpg" */
const SLOTS = PLACES.slice(1).reduceRight((rest, place) => `[[,] [and] ${slot(place)} ${rest}]`, '');

function readSlots(fields: object) {
  const read = fields as Record<string, string | Source | undefined>;
  return PLACES.flatMap((place) => {
    const [name, value] = [read[`slot${place}`], read[`value${place}`]];
    return name && value !== undefined ? { name, value } : [];
  });
}

const HOW = `[${TIMING_OR_WORDS}|as (an overlay #overlay=yes|a clip #overlay=no)]*`;

export const PLACING_PHRASES = [
  phrase(
    `(${ADD}|use|show) ${A} ({name:words} template|template {name:words}) ${HOW} [with ${slot(1)} ${SLOTS} ${HOW}]`,
    (fields, { workspace }) => {
      const { name = '', overlay } = fields as { name?: string; overlay?: string };
      const slots = readSlots(fields);
      // People call a plugin's presets templates too.
      const kinds = ['overlays', 'motions', 'looks'] as const;
      if (slots.length === 0 && kinds.some((kind) => entriesNamed(workspace, kind, name).length > 0)) return undefined;
      return { template: name, slots, overlay: overlay && overlay === 'yes', ...readTimingOrWords(fields as object) };
    },
  ),
];

export const EDITING_PHRASES = [
  phrase(
    `(change|set|update) (the template 's {slot1:words}|[the] {slot1:words} (in|of|on) the [{name:words}] template) to
      ({value1:text}|{value1:source})`,
    (fields, { timeline }) => {
      if (!itemsOf(timeline).some(isTemplate)) return undefined;
      const kind = 'template';
      return {
        target: fields.name ? { by: 'name', name: fields.name, kind } : { by: 'only', kind },
        slots: readSlots(fields),
      };
    },
  ),
];
