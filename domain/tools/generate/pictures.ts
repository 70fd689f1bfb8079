import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { askFor, type ParseContext, phrase } from '../../offline-planner/phrase.ts';
import { A, MAKE, PLACE, SAYING, WHEN } from '../../offline-planner/vocabulary.ts';
import { source } from '../../planning/references.ts';
import { aspect, seconds, userText } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { modelId, orderMedia, outputSize, VERB, WHERE, withPlacement } from './order.ts';

const picturesIn = ({ refs }: ParseContext) =>
  refs.filter(({ kind }) => kind === 'image').map(({ id }) => ({ asset: id }));
const MAX_AT_ONCE = 50;
const OF_SUBJECT = '(of|showing|depicting|that shows|featuring)';
const askSubject = askFor('What should it show?', [], 'of');

const image = defineTool({
  name: 'generate.image',
  description: 'Make a picture. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: userText,
    aspect: aspect.optional(),
    references: z.array(source).max(14).default([]),
    model: modelId,
  }),
  risk: 'spends',
  examples: ['make an image of a lighthouse at dawn and put it at the end'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai] [generated] [{aspect:aspect}] [{style:mood}] (image|picture|photo|pic|still [image]|thumbnail|
        graphic|illustration #form=yes|drawing #form=yes|painting #form=yes) ${OF_SUBJECT} {prompt:words}
        [${WHERE}|for {seconds:seconds}|in {aspect:aspect}]*`,
      (fields, context) => {
        const form = fields.form && /illustration|drawing|painting/i.exec(context.words)?.[0];
        const prompt = [fields.prompt, [fields.style, form].filter(Boolean).join(' ')].filter(Boolean).join(', ');
        const input = { prompt, aspect: fields.aspect, references: picturesIn(context) };
        const where = { placed: fields.seconds ? 'yes' : undefined, ...fields };
        return withPlacement({ tool: 'generate.image', input }, where, context.step, { seconds: fields.seconds });
      },
    ),
    phrase(
      `${VERB} {number:count} [different] [{aspect:aspect}] (images|pictures|photos) ${OF_SUBJECT} {prompt:words}`,
      (fields, context) => {
        const { number = 0, prompt, aspect: ratio } = fields;
        // "Add" would need a place for each.
        if ('placed' in fields || number > MAX_AT_ONCE) return undefined;
        const input = { prompt, aspect: ratio, references: picturesIn(context) };
        return Array.from({ length: number }, () => ({ tool: 'generate.image', input }));
      },
    ),
    phrase('draw [me] {prompt:words}', (fields, { words }) =>
      /^draw (me )?an? (?!(arrow|circle|box|line|border))/i.test(words) && !/\b(on|over|around) the\b/i.test(words)
        ? fields
        : undefined,
    ),
    phrase(`${MAKE} (a|an) (image|picture|photo)`, askSubject),
  ],
  effect({ aspect: ratio, references, ...input }, context) {
    const files = references.map(context.asset);
    return orderMedia(context, { ...input, skill: 'image', noun: 'image', files, ...outputSize(context, ratio) });
  },
});

const video = defineTool({
  name: 'generate.video',
  description: 'Make one short shot, from words or from a still. For a piece with several shots, use film.produce.',
  input: z.object({
    prompt: userText,
    seconds: seconds.default(5),
    aspect: aspect.optional(),
    startImage: source.optional(),
    model: modelId,
  }),
  risk: 'spends',
  examples: ['generate a 5-second clip of waves on a beach'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai|short|{seconds:seconds} [long] [of]|{aspect:aspect}]* (video [clip]|clip|shot|
        b roll [clip|shot|footage]|footage) ${OF_SUBJECT} {prompt:words} [${WHERE}|(for|lasting) {seconds:seconds}|
        {seconds:seconds} [long]|in {aspect:aspect}]*`,
      (fields, { words, step }) => {
        // Past the length of one shot, it is a film.
        if ((fields.seconds ?? 0) > 15 && /video/i.test(words)) return undefined;
        const input = { prompt: fields.prompt, seconds: fields.seconds, aspect: fields.aspect };
        return withPlacement({ tool: 'generate.video', input }, fields, step);
      },
    ),
    phrase(
      '(animate {startImage:source}|turn {startImage:source} into a [{seconds:seconds}] (video|clip))',
      (fields, { kindOf }) =>
        kindOf(fields.startImage) === 'image'
          ? { ...fields, prompt: 'The picture comes to life with gentle, natural motion' }
          : undefined,
    ),
    phrase(`${MAKE} a (clip|shot)`, askSubject),
    phrase(
      `${MAKE} (something [{:mood}] [(for|about) ({:words}|{:scope})]|a video)`,
      askFor('What should be made? Answer such as "make a 20-second advert for our bakery".', []),
    ),
  ],
  effect({ aspect: ratio, startImage, ...input }, context) {
    const files = startImage && [context.asset(startImage)];
    return orderMedia(context, { ...input, skill: 'video', noun: 'video', files, ...outputSize(context, ratio) });
  },
});

const avatar = defineTool({
  name: 'generate.avatar',
  description: 'Make a portrait speak a recording, such as one from generate.voice.',
  input: z.object({ portrait: source, speech: source, model: modelId }),
  risk: 'spends',
  examples: ["make an avatar of logo.png saying 'Hello there'"],
  phrases: [
    phrase(
      `(${VERB} ${A} [talking] (avatar|talking head|presenter) [(of|from) {portrait:source}] ${SAYING}|
        (make|have) {portrait:source} say) {text:text} [${PLACE}|${WHEN}]*`,
      (fields, context) => {
        const [portrait = refuse('An avatar needs a portrait. Attach one (--ref).')] = fields.portrait
          ? [fields.portrait]
          : picturesIn(context);
        const avatar = { tool: 'generate.avatar', input: { portrait, speech: { step: context.step } } };
        return [
          { tool: 'generate.voice', input: { text: fields.text } },
          ...withPlacement(avatar, fields, context.step + 1),
        ];
      },
    ),
  ],
  effect({ portrait, speech, model }, context) {
    const [face, words] = [context.asset(portrait), context.asset(speech)];
    const files = [face, words];
    return orderMedia(context, { skill: 'avatar', noun: 'avatar', about: face.name, prompt: '', model, files });
  },
});

const graphics = defineTool({
  name: 'generate.graphics',
  description: 'Make an animated title card as a video clip. It goes to the library; a later step can place it.',
  input: z.object({ text: userText, seconds: seconds.default(4), model: modelId }),
  risk: 'spends',
  examples: ["add an animated title saying 'Chapter one' at the start"],
  phrases: [
    phrase(
      `${VERB} ${A} [{seconds:seconds}] (animated (title [card]|text|intro|outro #at=end|graphic)|
        motion (graphic|graphics) [title]) ([${SAYING}|for|of] {text:text}|${SAYING} {text:literal})
        [${WHERE}|for {seconds:seconds}]*`,
      (fields, context) => {
        const opening = fields.placed && fields.time === undefined && !fields.other ? { at: 'start' } : {};
        const input = { text: fields.text, seconds: fields.seconds };
        return withPlacement({ tool: 'generate.graphics', input }, { ...opening, ...fields }, context.step);
      },
    ),
  ],
  effect: ({ text, ...input }, context) =>
    orderMedia(context, { ...input, skill: 'graphics', noun: 'animated title', prompt: text, ...outputSize(context) }),
});

export const NEW_PICTURE_TOOLS: Tool[] = [image, video, avatar, graphics];
