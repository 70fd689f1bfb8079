import { range } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../errors.ts';
import { requireWithin } from '../limits.ts';
import { withoutUndefined } from '../lists.ts';
import type { Asset } from '../projects/asset.ts';
import { isDraft } from '../purchases/models.ts';
import { id } from '../timeline/timeline.ts';
import { aspect, sizeFor } from '../tools/inputs.ts';
import type { ToolContext } from '../tools/tool.ts';
import { count, listed, quoted } from '../words.ts';
import { type Board, secondsOf } from './board.ts';
import type { FilmBrief, Language } from './brief.ts';
import { languageName, languagesOf, requireTranslatable, textsOf, translationOf } from './languages.ts';
import { speakersOnScreen } from './speech.ts';
import { isFileFor, readTranslation } from './translation-files.ts';

const MAX_VIDEOS = 60;

const language = z.object({
  code: z
    .string()
    .regex(/^[a-z]{2,3}(-([A-Z]{2}|[A-Z][a-z]{3}))?$/, 'Expected a language code such as fr or pt-BR')
    .describe("Such as fr or pt-BR. Never the film's own"),
  voiced: z.boolean().default(false).describe('Buy each line again in it. Otherwise it is subtitled'),
  file: id.optional().describe("The person's own translation. Default: a file whose name ends in the code"),
});

export const deliveryOrder = z.object({
  shapes: z.array(aspect).min(1).max(8).optional().describe('Every shape that is wanted, such as 16:9 and 9:16'),
  languages: z.array(language).max(12).optional(),
  cutdowns: z.array(z.number().min(2).max(600)).max(4).optional().describe('Shorter cuts, in seconds'),
  poster: z.boolean().optional().describe('A poster frame'),
  sidecar: z.enum(['srt', 'vtt']).optional().describe('Captions as a file beside each video'),
});
export type DeliveryOrder = z.infer<typeof deliveryOrder>;

/** One video of a film. The first is the master, and has no label. */
export interface Cut {
  shape?: string;
  language?: Language;
  seconds?: number;
  /** Such as "9x16-fr-15s". */
  label: string;
}

/** Every shape, in every language, at every length. */
export function cutsOf({ deliver = {} }: FilmBrief): [Cut, ...Cut[]] {
  const { shapes = [undefined], languages = [], cutdowns = [] } = deliver;
  return [undefined, ...cutdowns].flatMap((seconds) =>
    [undefined, ...languages].flatMap((language) =>
      shapes.map((shape, index) => {
        const words = [index > 0 && shape?.replace(':', 'x'), language?.code, seconds && `${seconds}s`];
        return { shape, language, seconds, label: words.filter(Boolean).join('-') };
      }),
    ),
  ) as [Cut, ...Cut[]];
}

export const sizeOf = ({ width, height }: FilmBrief, { shape }: Pick<Cut, 'shape'>) =>
  shape ? sizeFor(shape, Math.min(width, height)) : { width, height };

/** The simplest shape that gives a film's canvas, such as 16:9. */
export function ratioOf({ width, height }: FilmBrief): string {
  const error = (down: number) => Math.abs(Math.round((down * width) / height) / down - width / height);
  const down = range(1, 33).find((each) => error(each) < 2 / height) ?? 9;
  return `${Math.round((down * width) / height)}:${down}`;
}

/** The files that came with a request and are translations, and so are not its script. */
export const isTranslation = (order: DeliveryOrder | undefined, asset: Asset): boolean =>
  Boolean(order?.languages?.some(({ code, file }) => (file ? file === asset.id : isFileFor(code, asset))));

function languageFor(
  order: DeliveryOrder,
  wanted: z.infer<typeof language>,
  brief: FilmBrief,
  board: Board,
  context: ToolContext,
): Language {
  const { code, voiced, file: given } = wanted;
  if (!languageName(code)) refuse(`${quoted(code)} is not the code of a language.`);
  const scripts = context.refs.filter(({ kind }) => kind === 'script');
  // A finished film has its script, so a single file for a single language can have any name.
  const sole = brief.from && order.languages?.length === 1 && scripts.length === 1 ? scripts[0] : undefined;
  const file = given ? context.asset({ asset: given }) : (scripts.find((each) => isFileFor(code, each)) ?? sole);
  const earlier = languagesOf(brief).find((each) => each.code === code)?.words;
  if (!file) return withoutUndefined({ code, voiced, words: earlier });
  if (file.kind !== 'script')
    refuse(`A translation is a .json, .txt, .md or .fountain file, and ${quoted(file.name)} is not.`);
  const { text = '' } = context.analyses('script', [file.id]).get(file.id) ?? {};
  return { code, voiced, words: readTranslation(text, file.name, board, brief) };
}

/** The brief with what is to be delivered. A finished film keeps its other languages, and whatever the order leaves out. */
export function withDelivery(brief: FilmBrief, order: DeliveryOrder, board: Board, context: ToolContext): FilmBrief {
  const { shapes, cutdowns, poster, sidecar } = order;
  const added = (order.languages ?? []).map((each) => languageFor(order, each, brief, board, context));
  const languages = [...new Map([...languagesOf(brief), ...added].map((each) => [each.code, each])).values()];
  const deliver = withoutUndefined({
    ...brief.deliver,
    ...withoutUndefined({
      poster,
      sidecar,
      shapes: shapes && [...new Set(shapes)],
      cutdowns: cutdowns && [...new Set(cutdowns)],
    }),
    languages: languages.length ? languages : undefined,
    byModel: (languages.length > 0 && context.workspace.hasLanguageModel) || undefined,
  });
  const delivered = { ...brief, deliver };
  requireWithin(
    cutsOf(delivered).length,
    MAX_VIDEOS,
    'Videos of one film (its shapes, times its languages, times its lengths)',
  );
  const seconds = brief.seconds ?? secondsOf(board.shots);
  const tooLong = cutdowns?.find((each) => each >= seconds);
  if (tooLong) refuse(`A cut-down of ${tooLong} s is no shorter than the film, which lasts ${seconds} s.`);
  requireTranslatable(delivered, board.shots);
  return delivered;
}

function describeLanguage(brief: FilmBrief, { shots }: Board, language: Language): string {
  const { code, voiced, words } = language;
  const left = shots.flatMap((shot) => textsOf(shot).filter((text) => !translationOf(shot, language, text)));
  const byModel = brief.deliver?.byModel && left.length > 0;
  const source = words
    ? `from your file${byModel ? ' and the language model' : ''}`
    : 'translated by the language model';
  const { voice, video } = brief.models;
  const caveats = [
    left[0] &&
      !byModel &&
      `${count(left.length, 'text')} on screen, such as ${quoted(left[0])}, will stay untranslated`,
    voiced && voice && isDraft(voice) && 'the draft voice reads it as if it were English',
    voiced && video && shots.some((shot) => speakersOnScreen(shot).length > 0) && 'the lips do not match',
  ].filter(Boolean);
  return `${[`${languageName(code)} is ${voiced ? 'voiced again and retimed' : 'subtitled'}, ${source}`, ...caveats].join('; ')}.`;
}

/** Such as "3 videos: in 16:9, 9:16 and 1:1; with a poster frame". */
export function describeCuts(brief: FilmBrief): string {
  const { shapes, languages = [], cutdowns = [], poster, sidecar } = brief.deliver ?? {};
  const ways = [
    shapes && `in ${listed(shapes)}`,
    languages.length > 0 &&
      `in ${listed(['its own language', ...languages.map(({ code }) => languageName(code) ?? code)])}`,
    cutdowns.length > 0 && `whole and cut down to ${listed(cutdowns.map((seconds) => `${seconds} s`))}`,
    poster && 'with a poster frame',
    sidecar && `with captions as .${sidecar}`,
  ];
  return `${count(cutsOf(brief).length, 'video')}: ${ways.filter(Boolean).join('; ') || 'as it is'}`;
}

/** The card's notes on how languages and cut-downs are made. `edited`: the film's project has edits. */
export function describeDelivery(brief: FilmBrief, board: Board, edited = false): string[] {
  const { languages = [], cutdowns = [] } = brief.deliver ?? {};
  return [
    ...languages.map((each) => describeLanguage(brief, board, each)),
    ...(edited && languages.length ? ['Text that was added to the project is not translated.'] : []),
    ...(edited && cutdowns.length
      ? ["A cut-down leaves out the shots that you deleted, and has none of the project's other edits."]
      : []),
  ];
}
