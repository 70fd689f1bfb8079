import { type ParseContext, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, SAYING } from '../../offline-planner/vocabulary.ts';
import { readTiming, TIMING } from '../editing/timing.ts';
import { type EntryKind, entriesNamed, OFFICIAL } from './policy.ts';

/** Official names are part of the grammar. Any other is free text, which matches only if a plugin has it. */
function nameIn(kind: EntryKind): string {
  const options = Object.entries(OFFICIAL[kind]).map(
    ([name, { aliases }]) => `(${[name, ...aliases].join('|').replaceAll('-', ' ')}) #name=${name}`,
  );
  return `(${options.join('|')}|{name:words})`;
}

interface Named {
  name?: unknown;
  /** Set when the words say "plugin" or "template", so that an unknown name is refused rather than passed over. */
  sure?: unknown;
}

function matchingEntries<K extends EntryKind>(kind: K, { name, sure }: Named, { workspace }: ParseContext) {
  const found = entriesNamed(workspace, kind, String(name));
  const elsewhere = (['overlays', 'motions', 'looks'] as const).some(
    (each) => entriesNamed(workspace, each, String(name)).length,
  );
  return found.length > 0 || (sure && !elsewhere) ? found : undefined;
}

const SURE = '(plugin|template|preset) #sure=yes';
const VERB = `(${ADD}|show|display|overlay|create|make|(finish|end|close|wrap up) [{:whole}] [off|up] (with|on) #at=end|(start|open|begin) [{:whole}] [off] with #at=start)`;
const DETAILS = `[${TIMING}|[${SAYING}|for|with|of] {text:text}|(and|with|with the (subtitle|detail|role|subheading)|as|over) {detail:text} [below|underneath|under it]|[and|with] [a] button [${SAYING}] {action:text}|(from|counting down from) {from:count}]*`;

type OverlayFields = Named &
  Parameters<typeof readTiming>[0] & { text?: string; detail?: string; action?: string; from?: number };

function readOverlay(fields: OverlayFields, context: ParseContext) {
  const found = matchingEntries('overlays', fields, context);
  if (!found) return undefined;
  const { name, text, detail, action, from } = fields;
  // In "saying Book now", the planner took "now" for politeness, but it is part of the text.
  if (text && context.words.endsWith(text) && context.request.toLowerCase().includes(`${text.toLowerCase()} now`))
    return undefined;
  const usable = found.find(({ barred }) => !barred)?.entry;
  if (from && (!usable?.counts || fields.seconds)) return undefined;
  if (usable && !text && !usable.counts && !usable.rows.some((row) => row.slot === 'text' && row.default))
    throw new Unclear('What should it say?', [], 'saying');
  const { throughout, ...when } = readTiming(fields);
  return { name, text, detail, action, ...when, seconds: from ?? when.seconds, throughout: throughout || undefined };
}

export const OVERLAY_PHRASES = [
  phrase(
    `${VERB} ${A} [official] [{seconds:seconds}] [{text:text}] ${nameIn('overlays')} [overlay|graphic|button|${SURE}] ${DETAILS} [(${SAYING}|for|:) {text:words}]`,
    (fields, context) => readOverlay(fields as OverlayFields, context),
  ),
];

const readNamed = (kind: EntryKind) => (fields: Named & { target?: unknown }, context: ParseContext) =>
  matchingEntries(kind, fields, context) && { name: fields.name, target: fields.target };

const LOOK = `${nameIn('looks')} (look|filter|grade|style|feel|${SURE})`;
export const LOOK_PHRASES = [
  phrase(`${ADD} ${A} ${LOOK} [(to|on|over|for) {target:scope}]|give {target:scope} ${A} ${LOOK}`, readNamed('looks')),
];

const MOTION = `${nameIn('motions')} (motion|animation|effect|${SURE})`;
export const MOTION_PHRASES = [
  phrase(
    `${ADD} ${A} ${MOTION} (to|on) {target:items}|(give {target:items}|animate {target:items} with) ${A} ${MOTION}`,
    readNamed('motions'),
  ),
];
