import { createReadStream } from 'node:fs';
import type OpenAI from 'openai';
import { APIError } from 'openai';
import { z } from 'zod';
import type { Env } from '../../config/env.ts';
import { Refusal } from '../../domain/errors.ts';
import { splitAfter } from '../../domain/lists.ts';
import type { Cue } from '../../domain/projects/transcript.ts';
import { toTicks } from '../../domain/time.ts';
import { spanOf } from '../../domain/timeline/ranges.ts';
import { quoted } from '../../domain/words.ts';
import { CompatibleClient } from '../llm/client.ts';
import { objectionIn, saidBy } from '../llm/failures.ts';
import { isRateLimit, retrying } from '../llm/retries.ts';
import { LONGEST_UNTIMED, type Piece, type SpeechModel } from './model.ts';

/** It times words. OpenAI retires it on 2027-02-26, but other servers go on answering to its name. */
const USUAL_MODEL = 'whisper-1';
/** OpenAI's successor to it, which gives text alone. */
const SUCCESSOR = 'gpt-transcribe';

const timed = { start: z.number(), end: z.number() };
const words = z.array(z.object({ word: z.string(), ...timed })).nullish();
const transcription = z.object({
  language: z.string().nullish(),
  languages: z
    .array(z.object({ code: z.string() }))
    .optional()
    .catch(undefined),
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

function piecesOf({ text, words, segments }: z.infer<typeof transcription>): Piece[] {
  const timedWords = (list: typeof words) => (list ?? []).map((each) => pieceOf(each.word, each));
  if (words?.length) return punctuate(timedWords(words), text);
  return (segments ?? []).flatMap((each): Piece | Piece[] =>
    each.words?.length ? wholeWords(timedWords(each.words)) : { ...pieceOf(each.text, each), untimed: true },
  );
}

const unusable = (problem: string) =>
  new Refusal(
    'configuration',
    `The speech server ${problem}. Check GREENLIGHT_TRANSCRIBE_URL, GREENLIGHT_TRANSCRIBE_MODEL and GREENLIGHT_TRANSCRIBE_KEY.`,
  );

/** What to ask of the server. */
interface Mode {
  model: string;
  withTimes: boolean;
}

const modeOf = (model: string): Mode => ({ model, withTimes: !model.startsWith(SUCCESSOR) });

/** The package types `languages` only from version 7. */
type Fields = Omit<OpenAI.Audio.TranscriptionCreateParamsNonStreaming, 'file'> & { languages?: string[] };

function fieldsFor({ model, withTimes }: Mode, language?: string): Fields {
  return {
    model,
    response_format: withTimes ? 'verbose_json' : 'json',
    ...(withTimes && { timestamp_granularities: ['word', 'segment'] }),
    ...(language && (model.startsWith(SUCCESSOR) ? { languages: [language] } : { language })),
  };
}

/** What to ask instead, after a refusal that leaves something to try. A model that was chosen is never replaced. */
function modeAfter(error: APIError, mode: Mode, chosen?: string): Mode | undefined {
  const isGone =
    objectionIn(error) === 'model' || error.param === 'model' || error.status === 404 || error.status === 410;
  if (isGone) return !chosen && mode.model === USUAL_MODEL ? modeOf(SUCCESSOR) : undefined;
  // Only OpenAI names the parameter. Other servers say it in words.
  const refusesTimes = /response_format|verbose_json|timestamp/.test(`${error.param} ${error.message}`);
  return mode.withTimes && refusesTimes ? { ...mode, withTimes: false } : undefined;
}

const isRefusal = (error: unknown): error is APIError =>
  error instanceof APIError && error.status >= 400 && error.status < 500 && error.status !== 408 && !isRateLimit(error);

/** An OpenAI-compatible server. It is called while planning, so the planner's own key never turns it on. */
export function speechServer(env: Env): SpeechModel | undefined {
  const { GREENLIGHT_TRANSCRIBE_URL: baseURL, GREENLIGHT_TRANSCRIBE_MODEL: chosen } = env;
  if (!baseURL) return undefined;
  const apiKey = env.GREENLIGHT_TRANSCRIBE_KEY || 'none';
  const client = new CompatibleClient({
    baseURL,
    apiKey,
    organization: null,
    project: null,
    maxRetries: 0,
    logLevel: 'off',
  });
  let mode = modeOf(chosen || USUAL_MODEL);

  // Each turn that does not end gives up the usual model or the times, so there are at most three.
  const hear: SpeechModel = async (wav, signal) => {
    const needsTimes = wav.duration > LONGEST_UNTIMED;
    if (needsTimes && !mode.withTimes) return 'too_long';
    const fields = fieldsFor(mode, env.GREENLIGHT_SPEECH_LANGUAGE);
    const send = () => client.audio.transcriptions.create({ ...fields, file: createReadStream(wav.path) }, { signal });
    let answer: unknown;
    try {
      // Only a rate limit certainly cost nothing.
      answer = await retrying(isRateLimit, send, signal);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const next = modeAfter(error, mode, chosen);
      if (!next) throw unusable(`refused the request for ${quoted(mode.model)}: ${saidBy(client, error)}`);
      mode = next;
      return hear(wav, signal);
    }

    const { data } = transcription.safeParse(answer);
    if (!data) throw unusable('did not answer with a transcription');
    const language = data.language ?? data.languages?.[0]?.code;
    const pieces = piecesOf(data);
    if (pieces.length > 0 || !data.text.trim()) return { language, pieces };
    mode = { ...mode, withTimes: false };
    return needsTimes
      ? 'too_long'
      : { language, pieces: [{ text: data.text, start: 0, end: wav.duration, untimed: true }] };
  };
  return hear;
}
