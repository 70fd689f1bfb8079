import { createReadStream } from 'node:fs';
import OpenAI from 'openai';
import { z } from 'zod';
import type { Env } from '../../config/env.ts';
import { Refusal } from '../../domain/errors.ts';
import { splitAfter } from '../../domain/lists.ts';
import type { Cue } from '../../domain/projects/transcript.ts';
import { scrub } from '../../domain/secrets.ts';
import { toTicks } from '../../domain/time.ts';
import { spanOf } from '../../domain/timeline/ranges.ts';
import { quoted } from '../../domain/words.ts';
import type { SpeechModel } from './model.ts';

const timed = { start: z.number(), end: z.number() };
const words = z.array(z.object({ word: z.string(), ...timed })).nullish();
const verboseJson = z.object({
  language: z.string().nullish(),
  text: z.string(),
  words,
  segments: z.array(z.object({ text: z.string(), ...timed, words })).nullish(),
});

const pieceOf = (text: string, { start, end }: { start: number; end: number }): Cue => ({
  text,
  start: toTicks(start),
  end: toTicks(end),
});

/** OpenAI's timed words have no punctuation, and its text has no times. Captions need both. */
function punctuate(pieces: Cue[], text: string): Cue[] {
  let read = 0;
  return pieces.map((piece) => {
    const word = piece.text.trim();
    const at = text.slice(read, read + word.length + 20).indexOf(word);
    if (at < 0) return piece;
    const opening = /[^\s\p{L}\p{N}]*$/u.exec(text.slice(read, read + at))?.[0] ?? '';
    read += at + word.length;
    const closing = /^[^\s\p{L}\p{N}\p{Ps}\p{Pi}]*/u.exec(text.slice(read, read + 8))?.[0] ?? '';
    read += closing.length;
    return { ...piece, text: opening + word + closing };
  });
}

/** whisper.cpp's server times tokens, of which only the first in a word starts with a space. */
const wholeWords = (tokens: Cue[]): Cue[] =>
  splitAfter(tokens, (_, next) => next.text.startsWith(' ')).map((parts) => ({
    ...spanOf(parts),
    text: parts.map(({ text }) => text).join(''),
  }));

function piecesOf({ text, words, segments }: z.infer<typeof verboseJson>): Cue[] {
  const timedWords = (list: typeof words) => (list ?? []).map((each) => pieceOf(each.word, each));
  if (words?.length) return punctuate(timedWords(words), text);
  return (segments ?? []).flatMap((each) =>
    each.words?.length ? wholeWords(timedWords(each.words)) : pieceOf(each.text, each),
  );
}

const unusable = (problem: string) =>
  new Refusal(
    'configuration',
    `The speech server ${problem}. Check GREENLIGHT_TRANSCRIBE_URL, GREENLIGHT_TRANSCRIBE_MODEL and GREENLIGHT_TRANSCRIBE_KEY.`,
  );

/** An OpenAI-compatible server. It is called while planning, so the planner's own key never turns it on. */
export function speechServer(env: Env): SpeechModel | undefined {
  const { GREENLIGHT_TRANSCRIBE_URL: baseURL, GREENLIGHT_TRANSCRIBE_KEY: key } = env;
  if (!baseURL) return undefined;
  const client = new OpenAI({ baseURL, apiKey: key || 'none', organization: null, project: null, maxRetries: 0 });

  return async (wav, signal) => {
    const request = client.audio.transcriptions.create(
      {
        file: createReadStream(wav),
        model: env.GREENLIGHT_TRANSCRIBE_MODEL,
        response_format: 'verbose_json',
        timestamp_granularities: ['word', 'segment'],
        ...(env.GREENLIGHT_SPEECH_LANGUAGE && { language: env.GREENLIGHT_SPEECH_LANGUAGE }),
      },
      { signal },
    );
    const answer = await request.catch((error) => {
      const status = error instanceof OpenAI.APIError ? (error.status ?? 0) : 0;
      if (status < 400 || status >= 500 || status === 408 || status === 429) throw error;
      const message = scrub(key ? error.message.replaceAll(key, '…') : error.message);
      throw unusable(`refused the request: ${quoted(message, 200)}`);
    });
    const { data } = verboseJson.safeParse(answer);
    const pieces = data ? piecesOf(data) : [];
    if (!data || (pieces.length === 0 && data.text.trim())) throw unusable('gave no times for its words');
    return { language: data.language ?? undefined, pieces };
  };
}
