import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS, requireWithin } from '../../limits.ts';
import { phrase } from '../../offline-planner/phrase.ts';
import { splitWords } from '../../projects/transcript.ts';
import { mergeRanges, toTicks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { covers, overlapping, sourceAt, spanOf, widen } from '../../timeline/ranges.ts';
import { type Correction, effectOf, isAudible, itemsOf, rangeOf } from '../../timeline/timeline.ts';
import { bleeped } from '../../transcripts/bleeps.ts';
import { rewordings } from '../../transcripts/corrections.ts';
import { inOrder, wordsIn, wordsWithin } from '../../transcripts/passages.ts';
import { resolveWords, wordReference } from '../../transcripts/reference.ts';
import { count, quoted } from '../../words.ts';
import { edit, replaceItems, withEffect } from '../editing/items.ts';
import { captionText, withText } from '../footage/follow-speech.ts';
import { assetsOf, type HeardWord, speechAssets, storedWords } from '../footage/speech.ts';
import { spokenCaptions } from '../footage/spoken-captions.ts';
import { userText } from '../inputs.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';
import { listWords, passagesOf, readSpoken, SPOKEN, wordReferences } from './cutting.ts';
import { requireSpeech } from './speech.ts';

/** A bleep starts this much early and ends this much late, so that no edge of the word gives it away. */
const BLEEP_MARGIN = toTicks(0.03);

/** Rewrites the captions' words for which `reword` gives a text. The rest of each caption stays as a person left it. */
function rewordCaptions(context: ToolContext, reword: (heard: HeardWord) => string | undefined): Command[] {
  const transcripts = storedWords(assetsOf(itemsOf(context.timeline).filter(isAudible)), context);
  const changed = [...spokenCaptions(context.timeline, transcripts).values()].flat().flatMap(({ caption, words }) => {
    if (words.every(({ heard }) => reword(heard) === undefined)) return [];
    const fresh = words.flatMap((word, index) => {
      const text = reword(word.heard);
      if (text === undefined) return word;
      const parts = words[index - 1]?.heard === word.heard ? [] : splitWords(text);
      return parts.map((part, at) => ({ ...word, ...part, joined: at < parts.length - 1 ? part.joined : word.joined }));
    });
    return { caption, text: captionText(fresh) };
  });
  const ids = changed.flatMap(({ caption, text }) => (text ? [] : caption.id));
  const items = changed.flatMap(({ caption, text }) => (text ? withText(caption, text) : []));
  return [...(ids.length ? [{ type: 'removeItems' as const, ids }] : []), ...replaceItems(items)];
}

const bleep = defineTool({
  name: 'transcript.bleep',
  description: 'Replace spoken words with a tone, and with "[bleep]" in the captions. The length stays.',
  input: z.object({ words: wordReferences }),
  risk: 'edits',
  examples: ['bleep every "damn"'],
  phrases: [phrase(`(bleep|beep|censor) [out] ${SPOKEN} [out]`, readSpoken)],
  effect({ words }, context) {
    const speech = requireSpeech(context);
    const passages = mergeRanges(passagesOf(words, speech));
    // Every microphone in the room heard the word, and a muted one may be turned up later.
    const voices = speechAssets(speech.analyses);
    const clips = itemsOf(context.timeline)
      .filter(isAudible)
      .filter(({ asset }) => voices.has(asset))
      .flatMap((clip) => {
        const fresh = overlapping(passages, rangeOf(clip)).map(({ start, end }) => {
          const range = widen({ start: sourceAt(clip, start), end: sourceAt(clip, end) }, BLEEP_MARGIN);
          return { ...range, start: Math.max(0, range.start) };
        });
        const ranges = mergeRanges([...(effectOf(clip, 'bleep')?.ranges ?? []), ...fresh]);
        return fresh.length ? withEffect(clip, 'bleep', { type: 'bleep', ranges }) : [];
      });
    const captions = rewordCaptions(context, (heard) => (covers(passages, heard) ? bleeped(heard.text) : undefined));
    const change = `Bleep ${listWords(wordsWithin(speech.voices, passages))}`;
    return { kind: 'edit', change, commands: [...replaceItems(clips), ...captions], range: spanOf(passages) };
  },
});

const keyOf = ({ clip, source }: HeardWord) => `${clip.asset} ${source.start}`;

const correct = defineTool({
  name: 'transcript.correct',
  description:
    "Correct words that were misheard or misspelt, in this project's transcript and captions. No sound changes.",
  input: z.object({ words: wordReference, text: userText.describe('What they should read') }),
  risk: 'edits',
  examples: ['correct "green light" to "Greenlight"'],
  phrases: [
    phrase(
      `((correct|respell) {says:text} (to|as) {text:text} [in the (transcript|captions|subtitles)]|
        (change|replace|fix) {says:text} (to|with) {text:text} in the (transcript|captions|subtitles)|
        (fix|correct) the spelling of {says:text} to {text:text}) [everywhere|throughout]`,
      ({ says, text }) => ({ words: { says, which: 'every' }, text }),
    ),
  ],
  effect({ words, text }, context) {
    const places = inOrder(resolveWords(words, requireSpeech(context).voices)).map(wordsIn);
    if (places.flat().some(({ clip, source }) => covers(effectOf(clip, 'bleep')?.ranges ?? [], source)))
      refuse('A bleeped word cannot be corrected.');
    const changes = new Map<string, Correction>();
    for (const old of places) {
      const texts = rewordings(old, text.replace(/\s+/g, ' '));
      old.forEach((word, index) => {
        const { clip, source } = word;
        const correction = { asset: clip.asset, at: source.start, was: word.text, text: texts[index] as string };
        if (correction.text !== correction.was) changes.set(keyOf(word), correction);
      });
    }
    if (changes.size === 0) refuse(`The transcript already reads ${quoted(text)} there.`);
    const total = changes.size + (context.timeline.corrections?.length ?? 0);
    requireWithin(total, LIMITS.corrections, 'Corrected words in the project');
    return edit(`Correct ${count(places.length, 'place')} to ${quoted(text, 200)}: ${listWords(places)}`, [
      { type: 'addCorrections', corrections: [...changes.values()] },
      ...rewordCaptions(context, (heard) => changes.get(keyOf(heard))?.text),
    ]);
  },
});

export const WORDING_TOOLS: Tool[] = [bleep, correct];
