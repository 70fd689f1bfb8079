import { z } from 'zod';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, SAYING } from '../../offline-planner/vocabulary.ts';
import { chooseModel } from '../../purchases/models.ts';
import { toSeconds } from '../../time.ts';
import { durationOf } from '../../timeline/timeline.ts';
import { seconds, wording } from '../editing/inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { buy, making, model, VERB, WHERE } from './ordering.ts';

const VOICEOVER = '(voiceover|voice over|vo|narration|narrator|voice|speech) [line|track]';

const voice = defineTool({
  name: 'generate.voice',
  description: 'Speak a text. It goes to the library; a later step can place it.',
  input: z.object({
    text: wording.describe('Exactly the words to say'),
    voice: z.string().min(1).max(100).optional(),
    model,
  }),
  risk: 'spends',
  examples: ["add a voiceover saying 'Welcome to the tour'"],
  phrases: [
    phrase(
      `(${VERB} ${A} ${VOICEOVER} [${WHERE}]* ([${SAYING}|of] {text:text}|${SAYING} {text:literal})|
        (narrate|say|read out|read|have (a|the) (voice|narrator) (say|read)) {text:text} [aloud|out loud|
        (as|in) a ${VOICEOVER}] #placed=yes|${ADD} {text:text} as [a] ${VOICEOVER} #placed=yes) [${WHERE}]*`,
      (heard, context) => making('generate.voice', { text: heard.text }, heard, context),
    ),
    phrase(`${VERB} ${A} (voiceover|voice over|narration)`, () => {
      throw new Unclear('What should the voice say?', [], 'saying');
    }),
  ],
  effect: ({ text, voice: speaker, model: id }, context) =>
    buy('voice', { noun: 'voiceover', prompt: text, voice: speaker, model: id }, context),
});

const USUAL_MUSIC_SECONDS = 30;

const music = defineTool({
  name: 'generate.music',
  description: 'Compose instrumental music. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: wording,
    seconds: seconds.optional().describe('As long as the timeline when left out'),
    model,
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
      (heard, context) => {
        // "The music" is already there, and "an audio track" is an empty one.
        if (
          /\bthe (background )?music/i.test(context.words) ||
          (heard.loose && (!heard.mood || /audio|video|text|sound|empty|voice|title|overlay|caption/i.test(heard.mood)))
        )
          return undefined;
        const genre = heard.genre && /jazz|piano|guitar|beats?/i.exec(context.words)?.[0];
        const prompt = `${[heard.mood, genre].filter(Boolean).join(' ') || 'gentle background'} music`;
        return making('generate.music', { prompt, seconds: heard.seconds }, heard, context, {
          background: true,
          seconds: heard.seconds,
        });
      },
    ),
    phrase(
      `(replace|swap|swap out|switch|change) {old:items} (with|for|to) (something {mood:mood}|
        [some|a] {mood:mood} (music|track|song|one))`,
      ({ old, mood }, context) => {
        const items = old ? context.findItems(old) : [];
        if (items.length === 0 || items.some(({ kind }) => kind !== 'audio')) return undefined;
        const made = making(
          'generate.music',
          { prompt: `${mood} music` },
          { placed: 'yes' },
          { ...context, step: context.step + 1 },
          { background: true },
        );
        return [{ tool: 'timeline.delete', input: { target: old } }, ...made];
      },
    ),
  ],
  effect({ prompt, seconds: wanted, model: id }, context) {
    // Under a long piece, the music repeats.
    const most = chooseModel(context.catalogue, 'music', [], id).seconds?.max ?? Infinity;
    const fitting = Math.min(most, Math.ceil(toSeconds(durationOf(context.timeline))) || USUAL_MUSIC_SECONDS);
    return buy('music', { noun: 'music', prompt, model: id, seconds: wanted ?? fitting }, context);
  },
});

export const NEW_SOUND_TOOLS: Tool[] = [voice, music];
