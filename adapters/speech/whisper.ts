import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { WHISPER_MODELS } from '../../config/schema.ts';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { splitWords, UNSPACED } from '../../domain/projects/transcript.ts';
import { toTicks } from '../../domain/time.ts';
import { Outage } from '../../store/db.ts';
import type { MediaServices } from '../media-services.ts';
import { NoSpeechModel, type Piece, type Report, type SpeechModel } from './model.ts';
import { fetchModel, PUBLISHED_SHA1 } from './model-file.ts';

const report = z.object({
  result: z.object({ language: z.string() }).optional(),
  transcription: z.array(z.object({ text: z.string(), offsets: z.object({ from: z.number(), to: z.number() }) })),
});

const misconfigured = (problem: string) => new Refusal('configuration', problem);

async function modelFile({ env, storage }: MediaServices, signal?: AbortSignal, tell?: Report): Promise<string> {
  const { GREENLIGHT_WHISPER_MODEL: name, GREENLIGHT_WHISPER_MODELS: source } = env;
  const file = `ggml-${name}.bin`;
  const isFolder = !/^https?:\/\//.test(source);
  const path = isFolder ? join(source, file) : join(storage.cacheFolder, 'speech-models', file);
  if (existsSync(path)) return path;
  if (isFolder) throw new NoSpeechModel(`There is no ${file} in the folder that GREENLIGHT_WHISPER_MODELS names.`);

  try {
    await fetchModel(path, {
      url: `${source.replace(/\/$/, '')}/${file}`,
      // Another server may hold a model of its own under the same name.
      sha1: source === WHISPER_MODELS ? PUBLISHED_SHA1.get(name) : undefined,
      signal,
      onProgress: async (percent) => tell?.(`Fetching the speech model ${file}, once: ${percent}%`),
    });
    return path;
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Outage) throw error;
    throw new NoSpeechModel(
      `${file} could not be fetched from ${new URL(source).host} (${messageOf(error)}): check GREENLIGHT_WHISPER_MODEL, or set GREENLIGHT_WHISPER_MODELS to a folder that has it.`,
    );
  }
}

/** whisper.cpp's command-line program, with its model. Either is obtained if it is missing. */
export async function whisper(services: MediaServices, signal?: AbortSignal, tell?: Report): Promise<SpeechModel> {
  const { GREENLIGHT_WHISPER: chosen, GREENLIGHT_SPEECH_LANGUAGE: language, PATH } = services.env;
  if (chosen === 'off') throw new NoSpeechModel('GREENLIGHT_WHISPER is off.');
  const run = execa({ env: { PATH }, stdin: 'ignore', stdout: 'ignore', reject: false, killSignal: 'SIGKILL' });
  const isMissing = Boolean((await run(chosen || 'whisper-cli', ['--help'])).code);
  if (isMissing && chosen) throw misconfigured(`GREENLIGHT_WHISPER names ${chosen}, which cannot be run.`);
  if (isMissing && !services.installWhisper) throw new NoSpeechModel('whisper.cpp is not installed.');

  // The model comes first, so that a machine with no way to get one installs nothing.
  const model = await modelFile(services, signal, tell);
  const installed =
    isMissing && services.installWhisper?.().catch((error) => Promise.reject(new NoSpeechModel(messageOf(error))));
  const program = (await installed) || chosen || 'whisper-cli';

  return async ({ path: wav }, cancelSignal) => {
    const json = `${wav}.json`;
    const threads = String(Math.min(8, availableParallelism()));
    // A length of 1, split on words, makes each word a segment with its own times.
    const options = ['-l', language || 'auto', '-t', threads, '-ml', '1', '-sow', '-np', '-oj', '-of', wav];
    const { stderr, failed } = await run(program, ['-m', model, '-f', wav, ...options], { cancelSignal });
    cancelSignal?.throwIfAborted();
    // It exits with 0 after some errors, such as an unknown language.
    if (failed || !existsSync(json)) {
      const reason = /^.*(error|failed).*$/im.exec(stderr)?.[0] ?? 'it stopped without a result';
      throw misconfigured(
        `whisper.cpp failed (${reason}). Check GREENLIGHT_WHISPER_MODEL and GREENLIGHT_SPEECH_LANGUAGE.`,
      );
    }
    // It escapes only quotes and backslashes, so a line break that the model writes would not be JSON.
    const written = (await readFile(json, 'utf8')).replace(/\p{Cc}/gu, ' ');
    const { result, transcription } = report.parse(JSON.parse(written));
    await rm(json);
    const pieces = transcription.map(({ text, offsets }): Piece => {
      const piece = { text, start: toTicks(offsets.from / 1000), end: toTicks(offsets.to / 1000) };
      // It splits only at spaces, so a sentence of Chinese, Japanese or Thai comes whole.
      return UNSPACED.test(text) && splitWords(text).length > 1 ? { ...piece, untimed: true } : piece;
    });
    return { language: result?.language, pieces };
  };
}
