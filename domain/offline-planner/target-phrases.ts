import { group, type Kind, type Reference, type Source } from '../planning/references.ts';
import { normaliseName } from '../planning/resolve.ts';
import type { Asset } from '../projects/asset.ts';
import { itemsOf, mainItems } from '../timeline/timeline.ts';
import { type ParseContext, type Phrase, phrase, type Slots } from './phrase.ts';

const ONE = `((clip|shot|scene|segment) #kind=clip|video [clip] #kind=video|(audio|sound) (clip|file) #kind=audio|
    (image|photo|picture|still|pic) #kind=image|(title [card|text]|text [overlay]|label|heading|lower third)
    #kind=title|(caption|subtitle) #kind=caption|template #kind=template|item #kind=any)`;
const MANY = `((clips|shots|scenes|segments) #kind=clip|(videos|video clips) #kind=video|
  (audio|sound) clips #kind=audio|(images|photos|pictures|stills|pics) #kind=image|(titles|text overlays|labels)
  #kind=title|(captions|subtitles|subs) #kind=caption|templates #kind=template|items #kind=any)`;
const SOUNDS = `(([background|bg|backing] music [bed]|song|soundtrack|backing track|bgm) #kind=music|
    (voiceover|voice over|narration) #kind=voice)`;
const PLACE = `({n:ordinal}|opening #last=0|(last|final|closing) #last=1|(penultimate|next to last) #last=2|
    {back:ordinal} ([to|from] [the] last))`;
const SELECTED = '(selected|highlighted)';

const at = (kind: string | undefined, from: number, to = from): Reference => ({
  by: 'position',
  kind: (kind ?? 'clip') as Kind,
  from,
  to,
});
const all = (kind: string | undefined): Reference => ({ by: 'all', kind: kind as Kind });
const only = (kind: string | undefined): Reference => ({ by: 'only', kind: (kind ?? 'clip') as Kind });
const placeOf = ({ n, last, back }: { n?: number; last?: string; back?: number }) =>
  n ?? (last === '0' ? 1 : -(back ?? Number(last)));
const kindOfIt = ({ it }: ParseContext) => (it && 'kind' in it ? it.kind : undefined);
const SELECTION: Reference = { by: 'selection' };
const hasFocus = ({ focus }: ParseContext) => focus.selection.length > 0 || focus.playhead !== undefined;

function places(kind: string | undefined, numbers: (number | undefined)[]): Reference | undefined {
  return group(numbers.flatMap((place) => (place === undefined ? [] : at(kind, place))));
}

/** "It" is what the last clause worked on, or else the selection. "This" prefers the selection. */
function pronoun(context: ParseContext, pointing: boolean): Reference | undefined {
  if (pointing && context.focus.selection.length > 0 && /\b(this|these)\b/i.test(context.words)) return SELECTION;
  if (context.it) return context.it;
  if (!pointing && context.step > 1) return undefined;
  return context.focus.selection.length > 0 || (pointing && hasFocus(context)) ? SELECTION : undefined;
}

const ITEM: Phrase<Reference>[] = [
  phrase(`[the|my] [very] ${PLACE} (${ONE}|one) [(on|in) the (timeline|video|project)]`, (fields, context) =>
    at(fields.kind ?? kindOfIt(context), placeOf(fields)),
  ),
  phrase(`the ${PLACE} #penalty=0.5`, (fields, context) => at(kindOfIt(context), placeOf(fields))),
  phrase(`${ONE} [number|#|no] {n:count}`, ({ kind, n = 1 }) => at(kind, n)),
  phrase(`[the] (first|last #last=yes|final #last=yes) {n:count} ${MANY}`, ({ kind, n = 1, last }) =>
    last ? at(kind, -n, -1) : at(kind, 1, n),
  ),
  phrase(
    `${MANY} {from:count} (to|through|thru|-) {to:count}|[the] {from:ordinal} through [the] {to:ordinal}
      (${MANY}|${ONE})`,
    ({ kind, from = 1, to }) => at(kind, from, to),
  ),
  phrase(`(${MANY}|${ONE}) {a:count} [{b:count}] [{c:count}] (and|&) {d:count}`, ({ kind, a, b, c, d }) =>
    places(kind, [a, b, c, d]),
  ),
  phrase(
    `[both] [the] {a:ordinal} [[the] {b:ordinal}] (and|&) [the] ({c:ordinal}|(last|final) #last=yes) (${MANY}|${ONE}|
      ones)`,
    ({ kind, a, b, c, last }) => places(kind, [a, b, last ? -1 : c]),
  ),
  phrase(`the (middle (${ONE}|one)|((clip|shot|one) in the middle))`, ({ kind = 'clip' }, { findItems }) => {
    const { length } = findItems(all(kind));
    return length % 2 ? at(kind, (length + 1) / 2) : only(kind);
  }),
  phrase(
    `(the|whichever) (longest #by=longest|shortest #by=shortest) (${ONE}|one)`,
    ({ by, kind = 'clip' }) => ({ by, kind }) as Reference,
  ),
  phrase(
    `(all [of] [the|my]|each of the|every one of the|the|my) ${MANY} [(on|in) the timeline]|
      (every|each) [single] ${ONE}|all [of] [the] text #kind=title|(captions|subtitles) #kind=caption`,
    ({ kind }) => all(kind),
  ),
  phrase(`(both [of] [the]|the two) ${MANY}|all {n:count} [of the] ${MANY}`, ({ kind, n = 2 }, { findItems }) =>
    findItems(all(kind)).length === n ? all(kind) : undefined,
  ),
  phrase(`(the|my|a|one of the) (${ONE}|${MANY} #some=yes)`, ({ kind, some }, context) => {
    if (some && !/one of/i.test(context.words)) return undefined;
    const added =
      context.it?.by === 'step' &&
      kind !== 'clip' &&
      kind !== 'video' &&
      context.findItems(context.it).every((item) => context.findItems(all(kind)).includes(item));
    return added ? context.it : only(kind);
  }),
  phrase(
    'title|[the|that|this] (current|existing|old) (title|text) [card]|that (title|text)|the (on screen text|text on [the] screen)',
    () => only('title'),
  ),
  phrase(`[the|my|that|this|our] [current|existing|old|original] ${SOUNDS} [track #penalty=2]`, ({ kind }) =>
    only(kind),
  ),
  // Only the person knows which clip is the boring one.
  phrase(
    `(the|that) (other|boring|bad|short|long|shaky|blurry|dark|slow|loud|quiet|noisy|best|worst|good|weak|wrong)
      (clip|shot|one)`,
    (_, { findItems }) => (findItems(all('clip')).length > 1 ? only('clip') : undefined),
  ),
  phrase('(all [of] [the]|any) music', () => all('music')),
  phrase('the audio track #penalty=2', () => only('audio')),
  phrase(
    `[the|my] [current] selection|[all] [the|my] [currently] ${SELECTED} [${ONE}|${MANY}|one|ones]|
      (whatever|what) ('s|is|i|i have|ive) ${SELECTED}|(the|whatever) (${ONE}|${MANY}|one|ones) [that]
      (i|i have|ive|ive got|is|are|'s) ${SELECTED}`,
    () => SELECTION,
  ),
  phrase(`(this|that|the current|these|those) (${ONE}|${MANY}|one|ones)`, ({ kind }, context) => {
    const meant = pronoun(context, true);
    const ofKind = new Set(context.findItems(all(kind ?? 'any')));
    return meant && context.findItems(meant).every((item) => ofKind.has(item)) ? meant : only(kind);
  }),
  phrase(
    `(the ${ONE}|whatever ${ONE}|whatever) [that] ['s|is] (at|under|playing at) {time:time}`,
    ({ kind = 'clip', time = 0 }) => ({ by: 'time', kind: kind as Kind, fromSeconds: time, toSeconds: time }),
  ),
  phrase(`the (${ONE}|one #kind=clip) at the [very] (start|beginning|end #last=yes)`, ({ kind, last }) =>
    kind === 'clip' ? at(kind, last ? -1 : 1) : undefined,
  ),
  phrase(
    `[the|my|that|this] [whole|entire] {name:name} [${ONE}|one|footage|part|bit|section|vid|b roll|stuff]|
      the (${ONE}|one) (called|named|that says|saying|of|with) [the] {name:name}|[the] ${ONE} {name:text}`,
    ({ name = '', kind }) => ({ by: 'name', name, kind: kind as Kind | undefined }),
  ),
  phrase(
    'it|them [all|both] #many=yes|(this|that|(these|those) [two] #many=yes) #pointing=yes',
    ({ pointing, many }, context) => {
      if (context.made?.unplaced) return undefined;
      // "Them" after one item is something else, such as its pauses.
      if (many && context.it && context.findItems(context.it).length < 2) return undefined;
      return pronoun(context, Boolean(pointing)) ?? (context.step === 1 && !many ? only('clip') : undefined);
    },
  ),
];

const EXCEPT = '(except [for]|but [not]|apart from|other than|besides|aside from)';

const sole = (assets: Asset[]): Source | undefined =>
  assets[0] && assets.length === 1 ? { asset: assets[0].id } : undefined;
const MEDIA = `((image|photo|picture|pic|still) #kind=image|(video|clip|shot|footage) #kind=video|
    (audio|song|music|track|voiceover|voice over|narration) #kind=audio|file|trailer|film|result)`;

const SOURCE: Phrase<Source>[] = [
  phrase(
    `it|that [one]|this|(the|that|this|my) [new|generated|attached|uploaded] ${MEDIA}`,
    ({ kind }, { made, refs, kindOf }) => {
      if (!made) return sole(refs.filter((each) => !kind || each.kind === kind));
      const source = { step: made.step };
      return (kind ? kindOf(source) === kind : made.unplaced) ? source : undefined;
    },
  ),
  phrase('[the|our|my] [brand|company] logo', (_, { refs, workspace }) => {
    const { logo } = workspace.settings.brand;
    return sole(refs.filter(({ name }) => /logo/i.test(name))) ?? (logo ? { asset: logo } : undefined);
  }),
  phrase(
    `[the|my|our] {name:words} [${MEDIA}] [from (the|my) library]`,
    ({ name = '', kind }, { known, refs, workspace }) => {
      const exact = known(name);
      if (exact || /\.\w+$/.test(name)) return exact && { asset: exact.id };
      const called = [...refs, ...workspace.library.recent].filter(
        (each) => normaliseName(each.name) === normaliseName(name) && (!kind || each.kind === kind),
      );
      return sole([...new Map(called.map((each) => [each.id, each])).values()]);
    },
  ),
];

export const TARGET_PHRASES: { [Kind in keyof Slots]?: Phrase<Slots[Kind]>[] } = {
  whole: [
    phrase('(it|this|that) [all]', (_, { made }) => (made?.unplaced ? undefined : true)),
    phrase(
      `everything|all of it|(the|this|my|our) [whole|entire|full|final] (video|project|timeline|thing|edit|film|movie|
        piece|footage|sequence|vid|promo|lot)`,
      (_, { made }) => (made?.unplaced && made.tool === 'film.produce' ? undefined : true),
    ),
    // "The interview" is the whole piece only when nothing else is on the main track.
    phrase(
      `(the|this|my|our) [whole|entire|full] (talk|recording|interview|podcast|vlog|tutorial|lesson|sermon|keynote|lecture|webinar|episode|presentation|
        speech)`,
      (_, { timeline }) => (new Set(mainItems(timeline).map(({ name }) => name)).size <= 1 ? true : undefined),
    ),
  ],
  speaker: [
    phrase('me|my (voice|speech|mic)|(her|his) voice|the (speaker|speech|dialogue)', (_, { timeline }) => {
      const fields = itemsOf(timeline).filter(({ kind }) => kind === 'video' || kind === 'audio');
      return new Set(fields.map(({ name }) => name)).size === 1 ? all(fields[0]?.kind) : undefined;
    }),
  ],
  item: ITEM,
  items: [
    phrase('[only] {one:item} [only]', ({ one }) => one),
    phrase('[both] {a:item} [{b:item}] [{c:item}] (and|&|+|as well as) {d:item}', ({ a, b, c, d }) =>
      group([a, b, c, d].filter((each) => each !== undefined)),
    ),
    phrase('everything [(on|in) the timeline] #penalty=0.25', () => all('any')),
    phrase(
      `({some:item}|everything|all) ${EXCEPT} [leave|keep] {spared:items} [alone|as [it] is]`,
      ({ some, spared }, { findItems, timeline }) => {
        if (!spared || (some && some.by !== 'all')) return undefined;
        // "All but the first clip" is about clips: what lies over the spared one must not go with the rest.
        const clips = !some && findItems(spared).every((item) => mainItems(timeline).includes(item));
        return group([some ?? all(clips ? 'clip' : 'any')], [spared]);
      },
    ),
  ],
  scope: [
    phrase('it|(this|that) #pointing=yes|its', ({ pointing }, context) => {
      if (context.made?.unplaced) return undefined;
      return (
        pronoun(context, Boolean(pointing)) ??
        (pointing && !/^(how|what|make|turn|export|render)/i.test(context.words) ? only('clip') : null)
      );
    }),
    phrase('there #penalty=0.5', (_, { words, step }) =>
      step === 1 && / (on|in) there\b/i.test(words) ? null : undefined,
    ),
    phrase('{:whole} #penalty=0.1', () => null),
    phrase('{some:items}', ({ some }) => some),
  ],
  source: SOURCE,
};
