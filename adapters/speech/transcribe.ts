import { join } from 'node:path';
import { greatest } from 'd3-array';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { alignWords, type Cue, transcriptOfCues, transcriptOfPieces } from '../../domain/projects/transcript.ts';
import { enablingSetting } from '../../domain/purchases/provider.ts';
import { type Range, toSeconds, toTicks } from '../../domain/time.ts';
import { clippedTo, gapsOf, lengthOf, middleOf, overlapping, widen } from '../../domain/timeline/ranges.ts';
import { quoted } from '../../domain/words.ts';
import { keepInSync, runFfmpeg, safeInput } from '../ffmpeg/ffmpeg.ts';
import { measurePauses } from '../ffmpeg/pauses.ts';
import { soundFromStart } from '../ffmpeg/sound.ts';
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
    `${quoted(name, 40)} has no transcript, and there is no speech model to make one. Give its .srt or .vtt file after it, set GREENLIGHT_WHISPER to whisper.cpp or GREENLIGHT_TRANSCRIBE_URL to a speech server, or set ${TRANSCRIBERS.map(enablingSetting).join(' or ')} and ask to "transcribe it" (generate.transcript, paid). whisper.cpp: ${message}`,
  );

/** For a recording that takes long: where each chunk's words are kept, so that a crash repeats at most one. */
export interface Checkpoints {
  find(chunk: Range): Promise<Heard | undefined>;
  save(chunk: Range, heard: Heard): Promise<void>;
  report?: Report;
}

export async function transcribe(
  services: MediaServices,
  asset: Asset,
  signal?: AbortSignal,
  checkpoints?: Checkpoints,
): Promise<Transcript> {
  if (!asset.sound) return { words: [] };
  const model =
    speechServer(services.env) ??
    (await whisper(services, signal, checkpoints?.report).catch((error) => {
      throw error instanceof NoSpeechModel ? noTranscript(asset, error) : error;
    }));

  const { programs, storage } = services;
  const path = await storage.pathOf(asset.file);
  const pauses = await measurePauses(programs, path, signal, asset.sound);
  return storage.withScratch(async (folder) => {
    async function hear(chunk: Range): Promise<Heard | 'too_long'> {
      const wav = join(folder, 'speech.wav');
      const part = ['-ss', String(toSeconds(chunk.start)), '-t', String(toSeconds(lengthOf(chunk)))];
      const mono = ['-ac', '1', '-c:a', 'pcm_s16le', '-map_metadata', '-1', `file:${wav}`];
      const read = [...safeInput(path), ...soundFromStart(asset.sound, 16_000)];
      await runFfmpeg(programs, [...part, ...read, ...mono, ...keepInSync([path])], { signal });
      const heard = await model({ path: wav, duration: lengthOf(chunk) }, signal);
      if (heard !== 'too_long') await checkpoints?.save(chunk, heard);
      return heard;
    }

    const pieces: Piece[] = [];
    let language: string | undefined;
    const chunks = chunksOf({ start: 0, end: asset.duration }, pauses.sound, CHUNK);
    const waiting = [...chunks];
    for (let chunk = waiting.shift(); chunk; chunk = waiting.shift()) {
      const stored = await checkpoints?.find(chunk);
      if (!stored && chunks.length > 1 && chunks.includes(chunk))
        await checkpoints?.report?.(
          `Transcribing ${quoted(asset.name)}: part ${chunks.indexOf(chunk) + 1} of ${chunks.length}`,
        );
      const result = stored ?? (await hear(chunk));
      if (result === 'too_long') {
        waiting.unshift(...chunksOf(chunk, pauses.sound, PHRASE));
        continue;
      }
      language ??= result.language;
      for (const piece of result.pieces) {
        pieces.push({ ...piece, start: chunk.start + piece.start, end: Math.min(chunk.end, chunk.start + piece.end) });
      }
    }
    // Speech models make words up in dead silence, and name what is not speech in brackets.
    const real = (piece: Cue) =>
      !/^\s*\[[^\]]*\]\s*$/.test(piece.text) && overlapping(pauses.signal, widen(piece, toTicks(0.5))).length > 0;
    const said = pieces.filter(real);
    const words = said.flatMap((piece): Cue | Cue[] =>
      piece.untimed ? alignWords(transcriptOfCues([piece]), pauses) : piece,
    );
    return { ...transcriptOfPieces(words, language), ...(said.some(({ untimed }) => untimed) && { untimed: true }) };
  });
}
