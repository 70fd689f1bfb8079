import type { Fields } from '../offline-planner/pattern.ts';
import { type ParseContext, phrase } from '../offline-planner/phrase.ts';
import { durationOf } from '../timeline/timeline.ts';
import type { DeliveryOrder } from './deliverables.ts';

const CODES = `english=en french=fr spanish=es german=de italian=it portuguese=pt dutch=nl polish=pl swedish=sv danish=da
  norwegian=no finnish=fi czech=cs greek=el romanian=ro hungarian=hu russian=ru ukrainian=uk turkish=tr arabic=ar hebrew=he
  hindi=hi chinese=zh mandarin=zh japanese=ja korean=ko thai=th vietnamese=vi indonesian=id welsh=cy`;
const LANGUAGE = `(${CODES.split(/\s+/)
  .map((pair) => pair.replace('=', ' #first='))
  .join('|')})`;
const AND = '(, [and]|and|&)';

const listOf = <Value>({ first, rest = [] }: { first?: Value; rest?: Value[] }) => [first as Value, ...rest];

export const DELIVERY_SLOTS = {
  shapes: [phrase(`{first:aspect} [${AND} [in] {rest:shapes}]`, listOf)],
  languages: [phrase(`${LANGUAGE} [${AND} [in] {rest:languages}]`, (fields) => listOf<string>(fields as object))],
  lengths: [phrase(`{first:seconds} [${AND} [a] {rest:lengths}]`, listOf)],
};

const VERSIONS = '(version|versions|one|ones)';
const CUTDOWNS = '(cut down|cut downs|cutdown|cutdowns|cut|cuts|edit|edits|version|versions)';

/** One thing to deliver. `moreShapes` come on top of the film's own. */
export const DELIVERY = `[,] [and] [(with|plus|as|also) [also]|[also] (make|give me)] (
  (in|as) {shapes:shapes} [format|formats]|[a|an] {moreShapes:shapes} ${VERSIONS} [too]|also (in|as) {moreShapes:shapes}|
  {subtitled:languages} (subtitles|captions)|(subtitled|subtitles) (in|into) {subtitled:languages}|
  subtitle it (in|into) {subtitled:languages}|(dub|translate) it (in|into|to) {voiced:languages}|
  [also] (dubbed|voiced|translated) (in|into|to) {voiced:languages}|in english ${AND} [in] {voiced:languages}|
  [a|an] {voiced:languages} (${VERSIONS}|dub|dubs) [too]|
  [a|an] {cutdowns:lengths} ${CUTDOWNS}|${CUTDOWNS} (of|at|to) {cutdowns:lengths}|
  [a] poster (frame|frames) #posterFrame=yes|
  [a|an] (sidecar (captions|subtitles)|(caption|captions|subtitle) (file|files)|srt [file|files|captions]) #sidecar=srt|
  [a] vtt [file|files|captions] #sidecar=vtt)`;

/** Undefined if the words ask for nothing. `shapesSoFar` are those that the film has anyway. */
export function readDelivery(fields: Fields, shapesSoFar: string[]): DeliveryOrder | undefined {
  const { shapes, moreShapes, subtitled = [], voiced = [] } = fields as Record<string, string[] | undefined>;
  const languages = [
    ...subtitled.map((code) => ({ code, voiced: false })),
    ...voiced.map((code) => ({ code, voiced: true })),
  ];
  const order = {
    shapes: moreShapes ? [...(shapes ?? shapesSoFar), ...moreShapes] : shapes,
    languages: languages.length ? languages : undefined,
    cutdowns: fields.cutdowns as number[] | undefined,
    poster: fields.posterFrame ? true : undefined,
    sidecar: fields.sidecar as DeliveryOrder['sidecar'],
  };
  return Object.values(order).some(Boolean) ? order : undefined;
}

/** A film is a project of its own, so in an empty project, words about "the film" have nothing else to mean. */
export const meansFinishedFilm = ({ timeline, workspace, made }: ParseContext): boolean =>
  !made && durationOf(timeline) === 0 && Boolean(workspace.films?.length);
