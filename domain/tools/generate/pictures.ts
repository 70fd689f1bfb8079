import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { type ParseContext, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, MAKE, PLACE, SAYING, WHEN } from '../../offline-planner/vocabulary.ts';
import { source } from '../../planning/references.ts';
import { aspect, seconds, wording } from '../editing/inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { buy, making, model, sizeOf, VERB, WHERE } from './ordering.ts';

const picturesIn = ({ refs }: ParseContext) =>
  refs.filter(({ kind }) => kind === 'image').map(({ id }) => ({ asset: id }));
const MOST_AT_ONCE = 50;
const OF_SUBJECT = '(of|showing|depicting|that shows|featuring)';
const ASK_SUBJECT = () => {
  throw new Unclear('What should it show?', [], 'of');
};

const image = defineTool({
  name: 'generate.image',
  description: 'Make a picture. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: wording,
    aspect: aspect.optional(),
    references: z.array(source).max(14).default([]),
    model,
  }),
  risk: 'spends',
  examples: ['make an image of a lighthouse at dawn and put it at the end'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai] [generated] [{aspect:aspect}] [{style:mood}] (image|picture|photo|pic|still [image]|thumbnail|
        graphic|illustration #form=yes|drawing #form=yes|painting #form=yes) ${OF_SUBJECT} {prompt:words}
        [${WHERE}|for {seconds:seconds}|in {aspect:aspect}]*`,
      (heard, context) => {
        const form = heard.form && /illustration|drawing|painting/i.exec(context.words)?.[0];
        const prompt = [heard.prompt, [heard.style, form].filter(Boolean).join(' ')].filter(Boolean).join(', ');
        const input = { prompt, aspect: heard.aspect, references: picturesIn(context) };
        return making('generate.image', input, { placed: heard.seconds ? 'yes' : undefined, ...heard }, context, {
          seconds: heard.seconds,
        });
      },
    ),
    phrase(
      `${VERB} {number:count} [different] [{aspect:aspect}] (images|pictures|photos) ${OF_SUBJECT} {prompt:words}`,
      (heard, context) => {
        const { number = 0, prompt, aspect: ratio } = heard;
        // "Add" would need a place for each.
        if ('placed' in heard || number > MOST_AT_ONCE) return undefined;
        const input = { prompt, aspect: ratio, references: picturesIn(context) };
        return Array.from({ length: number }, () => ({ tool: 'generate.image', input }));
      },
    ),
    phrase('draw [me] {prompt:words}', (heard, { words }) =>
      /^draw (me )?an? (?!(arrow|circle|box|line|border))/i.test(words) && !/\b(on|over|around) the\b/i.test(words)
        ? heard
        : undefined,
    ),
    phrase(`${MAKE} (a|an) (image|picture|photo)`, ASK_SUBJECT),
  ],
  effect: ({ prompt, aspect: ratio, references, model: id }, context) =>
    buy(
      'image',
      { noun: 'image', prompt, model: id, files: references.map(context.asset), ...sizeOf(context, ratio) },
      context,
    ),
});

const video = defineTool({
  name: 'generate.video',
  description: 'Make one short shot, from words or from a still. For a piece with several shots, use film.produce.',
  input: z.object({
    prompt: wording,
    seconds: seconds.default(5),
    aspect: aspect.optional(),
    startImage: source.optional(),
    model,
  }),
  risk: 'spends',
  examples: ['generate a 5-second clip of waves on a beach'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai|short|{seconds:seconds} [long] [of]|{aspect:aspect}]* (video [clip]|clip|shot|
        b roll [clip|shot|footage]|footage) ${OF_SUBJECT} {prompt:words} [${WHERE}|(for|lasting) {seconds:seconds}|
        {seconds:seconds} [long]|in {aspect:aspect}]*`,
      // Past the length of one shot, it is a film.
      (heard, context) =>
        (heard.seconds ?? 0) > 15 && /video/i.test(context.words)
          ? undefined
          : making(
              'generate.video',
              { prompt: heard.prompt, seconds: heard.seconds, aspect: heard.aspect },
              heard,
              context,
            ),
    ),
    phrase(
      '(animate {startImage:source}|turn {startImage:source} into a [{seconds:seconds}] (video|clip))',
      (heard, { kindOf }) =>
        kindOf(heard.startImage) === 'image'
          ? { ...heard, prompt: 'The picture comes to life with gentle, natural motion' }
          : undefined,
    ),
    phrase(`${MAKE} a (clip|shot)`, ASK_SUBJECT),
    phrase(`${MAKE} (something [{:mood}] [(for|about) ({:words}|{:scope})]|a video)`, () => {
      throw new Unclear('What should be made? Answer such as "make a 20-second advert for our bakery".', []);
    }),
  ],
  effect: ({ prompt, seconds: length, aspect: ratio, startImage, model: id }, context) =>
    buy(
      'video',
      {
        noun: 'video',
        prompt,
        model: id,
        seconds: length,
        files: startImage && [context.asset(startImage)],
        ...sizeOf(context, ratio),
      },
      context,
    ),
});

const avatar = defineTool({
  name: 'generate.avatar',
  description: 'Make a portrait speak a recording, such as one from generate.voice.',
  input: z.object({ portrait: source, speech: source, model }),
  risk: 'spends',
  examples: ["make an avatar of logo.png saying 'Hello there'"],
  phrases: [
    phrase(
      `(${VERB} ${A} [talking] (avatar|talking head|presenter) [(of|from) {portrait:source}] ${SAYING}|
        (make|have) {portrait:source} say) {text:text} [${PLACE}|${WHEN}]*`,
      (heard, context) => {
        const [portrait = refuse('An avatar needs a portrait. Attach one with --ref.')] = heard.portrait
          ? [heard.portrait]
          : picturesIn(context);
        const speech = { step: context.step };
        const spoken = { tool: 'generate.voice', input: { text: heard.text } };
        return [
          spoken,
          ...making('generate.avatar', { portrait, speech }, heard, { ...context, step: context.step + 1 }),
        ];
      },
    ),
  ],
  effect({ portrait, speech, model: id }, context) {
    const [face, words] = [context.asset(portrait), context.asset(speech)];
    return buy('avatar', { noun: 'avatar', about: face.name, prompt: '', model: id, files: [face, words] }, context);
  },
});

const graphics = defineTool({
  name: 'generate.graphics',
  description: 'Make an animated title card as a video clip. It goes to the library; a later step can place it.',
  input: z.object({ text: wording, seconds: seconds.default(4), model }),
  risk: 'spends',
  examples: ["add an animated title saying 'Chapter one' at the start"],
  phrases: [
    phrase(
      `${VERB} ${A} [{seconds:seconds}] (animated (title [card]|text|intro|outro #at=end|graphic)|
        motion (graphic|graphics) [title]) ([${SAYING}|for|of] {text:text}|${SAYING} {text:literal})
        [${WHERE}|for {seconds:seconds}]*`,
      (heard, context) => {
        const opening = heard.placed && heard.time === undefined && !heard.other ? { at: 'start' } : {};
        return making(
          'generate.graphics',
          { text: heard.text, seconds: heard.seconds },
          { ...opening, ...heard },
          context,
        );
      },
    ),
  ],
  effect: ({ text, seconds: length, model: id }, context) =>
    buy('graphics', { noun: 'animated title', prompt: text, model: id, seconds: length, ...sizeOf(context) }, context),
});

export const NEW_PICTURE_TOOLS: Tool[] = [image, video, avatar, graphics];
