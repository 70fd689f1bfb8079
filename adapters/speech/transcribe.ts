import { join } from 'node:path';
import { greatest } from 'd3-array';
import type { Pauses, Transcript } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { alignWords, type Cue, transcriptOfCues, transcriptOfPieces } from '../../domain/projects/transcript.ts';
import { enablingSetting } from '../../domain/purchases/provider.ts';
import { type Range, toSeconds, toTicks } from '../../domain/time.ts';
import { clippedTo, gapsOf, lengthOf, middleOf, overlapping, widen } from '../../domain/timeline/ranges.ts';
import { quoted } from '../../domain/words.ts';
import { keepInSync, runFfmpeg, safeInput } from '../ffmpeg/ffmpeg.ts';
import { measurePauses } from '../ffmpeg/pauses.ts';
import { soundFromStart } from '../ffmpeg/sound.ts';
import { withSource } from '../ffmpeg/sources.ts';
import type { MediaServices } from '../media-services.ts';
import { PROVIDERS } from '../providers/index.ts';
import { type Heard, LONGEST_UNTIMED, NoSpeechModel, type Piece, type Report } from './model.ts';
import { speechServer } from './server.ts';
import { whisper } from './whisper.ts';

/** As 16 kHz mono this is 19.2 MB, under the 25 MB that OpenAI accepts. It also bounds whisper.cpp's memory. */
const CHUNK = { longest: toTicks(600), leeway: toTicks(60) };
const PHRASE = { longest: LONGEST_UNTIMED, leeway: toTicks(15) };
/** OpenAI refuses less, and no word fits in it. */
const SHORTEST = toTicks(0.1);

/** Each chunk ends in the longest pause within `leeway` of its limit, so that no word is heard in halves. */
function chunksOf(whole: Range, sound: Range[], { longest, leeway }: typeof CHUNK): Range[] {
  const pauses = gapsOf(sound);
  const chunks: Range[] = [];
  for (let { start } = whole; start < whole.end; start = chunks.at(-1)?.end ?? whole.end) {
    const limit = start + longest;
    const pause = greatest(clippedTo(pauses, { start: limit - leeway, end: limit }), lengthOf);
    chunks.push({ start, end: limit >= whole.end ? whole.end : pause ? middleOf(pause) : limit });
  }
  return chunks.filter((chunk) => lengthOf(chunk) >= SHORTEST && overlapping(sound, chunk).length > 0);
}

const TRANSCRIBERS = PROVIDERS.filter(({ models }) => models.some(({ skill }) => skill === 'transcript'));

const noTranscript = ({ name }: Asset, { message }: NoSpeechModel) =>
  new NoSpeechModel(
    `${quoted(name, 40)} has no transcript, and there is no speech model to make one. Give its .srt or .vtt file after it, set GREENLIGHT_WHISPER to whisper.cpp or GREENLIGHT_TRANSCRIBE_URL to a speech server, or ask to "transcribe it" (generate.transcript, paid, with ${TRANSCRIBERS.map(enablingSetting).join(' or ')}). whisper.cpp: ${message}`,
  );

/** For a recording that takes long: where each chunk's words are kept, so that a crash repeats at most one. */
export interface Checkpoints {
  find(chunk: Range): Promise<Heard | 'too_long' | undefined>;
  save(chunk: Range, heard: Heard | 'too_long'): Promise<void>;
  report?: Report;
  /** The recording's pauses, if they are known already. */
  pauses?: Pauses;
}

/** The chunks in which a recording is heard. */
export const speechChunks = ({ duration }: Asset, { sound }: Pauses): Range[] =>
  chunksOf({ start: 0, end: duration }, sound, CHUNK);

/** Resolves to what is said in some chunks of a recording, each of which is stored as it is heard. */
export async function hearChunks(
  services: MediaServices,
  asset: Asset,
  chunksToHear: (pauses: Pauses) => Range[],
  signal?: AbortSignal,
  checkpoints?: Checkpoints,
) {
  const model =
    speechServer(services.env) ??
    (await whisper(services, signal, checkpoints?.report).catch((error) => {
      throw error instanceof NoSpeechModel ? noTranscript(asset, error) : error;
    }));

  const { programs, storage } = services;
  const pauses =
    checkpoints?.pauses ?? (await measurePauses(programs, await storage.pathOf(asset.file), signal, asset.sound));
  const hear = (chunk: Range) =>
    storage.withScratch(async (folder): Promise<Heard | 'too_long'> => {
      const wav = join(folder, 'speech.wav');
      const part = ['-ss', String(toSeconds(chunk.start)), '-t', String(toSeconds(lengthOf(chunk)))];
      const mono = ['-ac', '1', '-c:a', 'pcm_s16le', '-map_metadata', '-1', `file:${wav}`];
      await withSource(services, asset.file, (source) => {
        const read = [...safeInput(source), ...soundFromStart(asset.sound, 16_000)];
        return runFfmpeg(programs, [...part, ...read, ...mono, ...keepInSync([source])], { signal });
      });
      const heard = await model({ path: wav, duration: lengthOf(chunk) }, signal);
      await checkpoints?.save(chunk, heard);
      return heard;
    });

  const pieces: Piece[] = [];
  let language: string | undefined;
  const [chunks, waiting] = [speechChunks(asset, pauses), chunksToHear(pauses)];
  for (let chunk = waiting.shift(); chunk; chunk = waiting.shift()) {
    const { start, end } = chunk;
    const stored = await checkpoints?.find(chunk);
    const number = chunks.findIndex((each) => each.start === start && each.end === end) + 1;
    if (!stored && chunks.length > 1 && number > 0)
      await checkpoints?.report?.(`Transcribing ${quoted(asset.name)}: part ${number} of ${chunks.length}`);
    const result = stored ?? (await hear(chunk));
    if (result === 'too_long') {
      waiting.unshift(...chunksOf(chunk, pauses.sound, PHRASE));
      continue;
    }
    language ??= result.language;
    for (const piece of result.pieces)
      pieces.push({ ...piece, start: start + piece.start, end: Math.min(end, start + piece.end) });
  }
  return { pieces, language, pauses };
}

const SOUND_NAME = /^\s*(?:\[[^\]]*\]|\([^)]*\)|\*[^*]+\*)\s*$/;
const MOST_WORDS_IN_A_SOUND_NAME = 6;

/** Speech models name what is not speech, as in "[MUSIC PLAYING]" or "(door closes)", and may time each of its words. */
function withoutSoundNames(pieces: Piece[]): Piece[] {
  const said: Piece[] = [];
  for (let at = 0; at < pieces.length; ) {
    const texts = pieces.slice(at, at + MOST_WORDS_IN_A_SOUND_NAME).map(({ text }) => text);
    const length = 1 + texts.findIndex((_, last) => SOUND_NAME.test(texts.slice(0, last + 1).join('')));
    if (length === 0) said.push(pieces[at] as Piece);
    at += length || 1;
  }
  return said;
}

export async function transcribe(
  services: MediaServices,
  asset: Asset,
  signal?: AbortSignal,
  checkpoints?: Checkpoints,
): Promise<Transcript> {
  if (!asset.sound) return { words: [] };
  const all = (pauses: Pauses) => speechChunks(asset, pauses);
  const { pieces, language, pauses } = await hearChunks(services, asset, all, signal, checkpoints);
  // Speech models make words up in dead silence.
  const isAudible = (piece: Cue) => overlapping(pauses.signal, widen(piece, toTicks(0.5))).length > 0;
  const said = withoutSoundNames(pieces).filter(isAudible);
  const words = said.flatMap((piece): Cue | Cue[] =>
    piece.untimed ? alignWords(transcriptOfCues([piece]), pauses) : piece,
  );
  return { ...transcriptOfPieces(words, language), ...(said.some(({ untimed }) => untimed) && { untimed: true }) };
}
