import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { requireWithin } from '../../limits.ts';
import { withoutUndefined } from '../../lists.ts';
import { during } from '../../planning/during.ts';
import { reference, source } from '../../planning/references.ts';
import { fillingFor, withSlots } from '../../templates/filling.ts';
import { TEMPLATE_LIMITS } from '../../templates/limits.ts';
import { type SavedTemplate, SHIPPED, templateName, templateVersion } from '../../templates/saved.ts';
import { formatSeconds, type Range, toSeconds } from '../../time.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import { addOnFreeTrack, itemFor } from '../../timeline/insert.ts';
import { extentOf } from '../../timeline/ranges.ts';
import { isTemplate, mainItems, type TemplateItem } from '../../timeline/timeline.ts';
import { listed, quoted } from '../../words.ts';
import { edit, editItems, nameOf, selectItems } from '../editing/items.ts';
import { layOver } from '../editing/layers.ts';
import { describeRanges } from '../editing/selection.ts';
import { overlayRanges, startFor, timing } from '../editing/timing.ts';
import { toLength } from '../inputs.ts';
import { insertPicture } from '../timeline/adding.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';
import { EDITING_PHRASES, PLACING_PHRASES } from './phrases.ts';
import { requireDrawable, type SlotInput, slotEntries, slotInputs, withSources } from './slots.ts';

/** In seconds: the breath before a scene's voice, and after it. */
const VOICE_MARGINS = { before: 0.2, after: 0.4 };

/** A template as an item over a range, filled with these slots and with the brand. */
function templateItem(
  template: SavedTemplate,
  given: SlotInput[],
  { start, end }: Range,
  context: ToolContext,
): TemplateItem {
  const { name, version, html, slots } = template;
  const { brand } = context.workspace.settings;
  const filling = fillingFor(template, brand, slotEntries(given, slots, context));
  requireDrawable(slots, filling, context);
  requireWithin(Math.ceil(toSeconds(end - start)), TEMPLATE_LIMITS.seconds, 'Seconds of one template');
  return withoutUndefined({
    id: context.newId('item'),
    kind: 'template',
    name,
    start,
    duration: end - start,
    length: end - start,
    sourceStart: 0,
    template: { name, html, ...(version !== SHIPPED && { version }) },
    ...filling,
    colours: brand.colours?.length ? brand.colours : undefined,
    font: brand.font && context.asset({ asset: brand.font }).id,
  });
}

const input = z.object({
  template: templateName.describe("One of the workspace's templates"),
  version: templateVersion.optional().describe('The newest when left out; 0 is the shipped one'),
  slots: slotInputs.default([]).describe('A media slot takes a Source. The brand fills itself in'),
  overlay: z.boolean().optional().describe('Over the picture, not a clip of its own. Left out, the template decides'),
  ...timing,
  target: reference.optional().describe('Clips that it goes over, or as a clip, after'),
  during,
  voice: source.optional().describe('For a clip: sound to play over it. It lasts as long, and at least `seconds`'),
});
type Input = z.output<typeof input>;

function addClip(template: SavedTemplate, { slots, at, target, seconds, ...rest }: Input, context: ToolContext) {
  if (rest.during || rest.throughout) refuse('Only an overlay can show during other things. Set `overlay`.');
  const { timeline } = context;
  const voice = rest.voice && context.asset(rest.voice);
  if (voice && voice.kind !== 'audio') refuse(`${quoted(voice.name)} is not a sound, so it cannot be the voice.`);
  const spoken = voice ? VOICE_MARGINS.before + toSeconds(voice.duration) + VOICE_MARGINS.after : 0;
  const length = toLength(timeline, Math.max(spoken, seconds ?? (voice ? 0 : template.seconds)));
  const before = target ? context.items(target) : at === undefined || at === 'end' ? mainItems(timeline) : undefined;
  const start = before ? extentOf(before).end : startFor(timeline, at ?? 'end', 0);

  const commands: Command[] = insertPicture(
    context,
    templateItem(template, slots, { start, end: start + length }, context),
  );
  if (voice) {
    const sound = itemFor(voice, timeline, context.newId('item'), start + toLength(timeline, VOICE_MARGINS.before));
    const track = { id: context.newId('track'), name: 'Voice' };
    commands.push(...addOnFreeTrack(applyCommands(timeline, commands), [sound], track));
  }
  const lasting = voice ? `for as long as ${quoted(voice.name)}` : `for ${formatSeconds(length)}`;
  return { commands, where: `at ${formatSeconds(start)}, ${lasting}` };
}

function addOverlay(template: SavedTemplate, { slots, voice, ...when }: Input, context: ToolContext) {
  if (voice) refuse('An overlay has no voice of its own. Add the sound first, and give it as the `target`.');
  const ranges = overlayRanges(when, context, template.seconds);
  const items = ranges.map((range) => templateItem(template, slots, range, context));
  const commands = layOver(context, items as [TemplateItem, ...TemplateItem[]], 'Graphics');
  return { commands, where: `over the picture ${describeRanges(ranges)}` };
}

const place = defineTool({
  name: 'timeline.template',
  description:
    'Place a designed template with its slots filled, as a clip or as an overlay. It fits any canvas, and stays editable.',
  input,
  risk: 'edits',
  examples: ["add the quote template with quote 'Less, but better' at the end"],
  phrases: PLACING_PHRASES,
  bind(given, context) {
    const { version, slots } = context.template({ name: given.template, version: given.version });
    return { ...given, version, slots: withSources(given.slots, slots, context) };
  },
  effect(given, context) {
    const template = context.template({ name: given.template, version: given.version });
    const overlay = given.overlay ?? (template.overlay || given.during !== undefined || given.throughout);
    const { commands, where } = (overlay ? addOverlay : addClip)(template, given, context);
    const version = template.version === SHIPPED ? '' : `, version ${template.version},`;
    const texts = given.slots.flatMap(({ value }) =>
      typeof value === 'string' && value.trim() ? quoted(value, 40) : [],
    );
    const reading = texts.length > 0 ? `, with ${listed(texts, 3)}` : '';
    return edit(`Add the template ${quoted(template.name)}${version} ${where}${reading}`, commands);
  },
});

const refill = defineTool({
  name: 'timeline.editTemplate',
  description: 'Change slots of a template that is on the timeline. The others keep their values.',
  input: z.object({ target: reference, slots: slotInputs.describe('An empty text clears a slot') }),
  risk: 'edits',
  examples: [],
  phrases: EDITING_PHRASES,
  effect({ target, slots: given }, context) {
    const items = selectItems(context, target, isTemplate, 'template');
    if (given.length === 0) refuse('Say which slot should change.');
    const edited = items.map((item) => {
      const { slots } = context.template({ html: item.template.html });
      const filling = withSlots(item, slots, slotEntries(given, slots, context));
      requireDrawable(slots, filling, context);
      return { ...item, ...filling };
    });
    const changes = given.map(({ name, value }) => {
      const shown = typeof value === 'object' ? context.asset(value).name : String(value);
      return `${name} to ${shown.trim() ? quoted(shown) : 'nothing'}`;
    });
    return editItems(`Change ${nameOf(items)}: ${changes.join(', ')}`, edited);
  },
});

export const TEMPLATE_TOOLS: Tool[] = [place, refill];
