import { z } from 'zod';
import { askFor, phrase } from '../../offline-planner/phrase.ts';
import { A, ADD, SAYING } from '../../offline-planner/vocabulary.ts';
import { chooseModels } from '../../purchases/choice.ts';
import { toSeconds } from '../../time.ts';
import { durationOf } from '../../timeline/timeline.ts';
import { seconds, userText } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { modelId, orderMedia, VERB, WHERE, withPlacement } from './order.ts';

const VOICEOVER = '(voiceover|voice over|vo|narration|narrator|voice|speech) [line|track]';

const voice = defineTool({
  name: 'generate.voice',
  description: 'Speak a text. It goes to the library; a later step can place it.',
  input: z.object({
    text: userText.describe('Exactly the words to say'),
    voice: z.string().min(1).max(100).optional().describe('A name, or a description such as "female, British"'),
    model: modelId,
  }),
  risk: 'spends',
  examples: ["add a voiceover saying 'Welcome to the tour'"],
  phrases: [
    phrase(
      `(${VERB} ${A} ${VOICEOVER} [${WHERE}]* ([${SAYING}|of] {text:text}|${SAYING} {text:literal})|
        (narrate|say|read out|read|have (a|the) (voice|narrator) (say|read)) {text:text} [aloud|out loud|
        (as|in) a ${VOICEOVER}] #placed=yes|${ADD} {text:text} as [a] ${VOICEOVER} #placed=yes) [${WHERE}]*`,
      (fields, { step }) => withPlacement({ tool: 'generate.voice', input: { text: fields.text } }, fields, step),
    ),
    phrase(`${VERB} ${A} (voiceover|voice over|narration)`, askFor('What should the voice say?', [], 'saying')),
  ],
  effect: ({ text, ...input }, context) =>
    orderMedia(context, { ...input, skill: 'voice', noun: 'voiceover', prompt: text }),
});

const DEFAULT_MUSIC_SECONDS = 30;

const music = defineTool({
  name: 'generate.music',
  description: 'Compose instrumental music. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: userText,
    seconds: seconds.optional().describe('As long as the timeline when left out'),
    model: modelId,
  }),
  risk: 'spends',
  examples: ['add calm music', 'generate 20 seconds of upbeat jazz music'],
  phrases: [
    phrase(
      `(${VERB}|(write|compose) [me|us]) ${A} [a bit of] [{seconds:seconds} [of]] [{mood:mood}] [background|backing] (music [bed|track]|
        soundtrack|tune|jingle|backing track|(jazz|piano|beat|beats|guitar) [track] #genre=yes|
        (track|song|instrumental) #loose=yes) [${WHERE}|[for|lasting] {seconds:seconds} [long]|
        (in the background|(under|underneath|behind|throughout|over|for) [{:whole}]) #placed=yes|
        [quietly|softly] underneath #placed=yes|(that 's|that is|that sounds|that feels|something|with a) {mood:mood}
        [feel|vibe]]*`,
      (fields, context) => {
        // "The music" is already there, and "an audio track" is an empty one.
        if (
          /\bthe (background )?music/i.test(context.words) ||
          (fields.loose &&
            (!fields.mood || /audio|video|text|sound|empty|voice|title|overlay|caption/i.test(fields.mood)))
        )
          return undefined;
        const genre = fields.genre && /jazz|piano|guitar|beats?/i.exec(context.words)?.[0];
        const prompt = `${[fields.mood, genre].filter(Boolean).join(' ') || 'gentle background'} music`;
        const call = { tool: 'generate.music', input: { prompt, seconds: fields.seconds } };
        return withPlacement(call, fields, context.step, { background: true, seconds: fields.seconds });
      },
    ),
    phrase(
      `(replace|swap|swap out|switch|change) {old:items} (with|for|to) (something {mood:mood}|
        [some|a] {mood:mood} (music|track|song|one))`,
      ({ old, mood }, context) => {
        const items = old ? context.findItems(old) : [];
        if (items.length === 0 || items.some(({ kind }) => kind !== 'audio')) return undefined;
        const call = { tool: 'generate.music', input: { prompt: `${mood} music` } };
        const made = withPlacement(call, { placed: 'yes' }, context.step + 1, { background: true });
        return [{ tool: 'timeline.delete', input: { target: old } }, ...made];
      },
    ),
  ],
  effect({ prompt, seconds: wanted, model: id }, context) {
    // Under a long piece, the music repeats.
    const most = chooseModels(context.catalogue, 'music', [], id)[0].seconds?.max ?? Infinity;
    const fitting = Math.min(most, Math.ceil(toSeconds(durationOf(context.timeline))) || DEFAULT_MUSIC_SECONDS);
    return orderMedia(context, { skill: 'music', noun: 'music', prompt, model: id, seconds: wanted ?? fitting });
  },
});

export const NEW_SOUND_TOOLS: Tool[] = [voice, music];
