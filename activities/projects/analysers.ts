import { setImmediate } from 'node:timers/promises';
import { findFaces } from '../../adapters/ffmpeg/faces.ts';
import { measureBands, measurePauses } from '../../adapters/ffmpeg/pauses.ts';
import { readText } from '../../adapters/files/text-file.ts';
import { findHighlights } from '../../adapters/llm/highlights.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { transcribe } from '../../adapters/speech/transcribe.ts';
import type { Analyses, AnalysisKind, Pauses, Transcript, Word } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { timeScript } from '../../domain/projects/transcript.ts';
import { alignToSound } from '../../domain/transcripts/alignment.ts';

async function pausesOf({ programs, storage }: MediaServices, asset: Asset, signal?: AbortSignal): Promise<Pauses> {
  if (!asset.sound) return { sound: [], signal: [] };
  return measurePauses(programs, await storage.pathOf(asset.file), signal, asset.sound);
}

async function alignmentOf(services: MediaServices, asset: Asset, signal?: AbortSignal, transcript?: Transcript) {
  if (!asset.sound || !transcript) return { words: transcript?.words ?? [] };
  const bands = await measureBands(services.programs, await services.storage.pathOf(asset.file), signal, asset.sound);
  const words: Word[] = [];
  for (const run of alignToSound(transcript, await pausesOf(services, asset, signal), bands)) {
    words.push(...run);
    // Hours of speech take many seconds, for which the worker's other tasks must not wait.
    await setImmediate(undefined, { signal });
  }
  return { words };
}

type Analyser<Result> = (
  services: MediaServices,
  asset: Asset,
  signal?: AbortSignal,
  transcript?: Transcript,
) => Promise<Result>;

const ANALYSERS: { [Kind in AnalysisKind]: Analyser<Analyses[Kind]> } = {
  pauses: pausesOf,
  transcript: (services, asset, signal) => transcribe(services, asset, signal),
  alignment: alignmentOf,
  faces: async (services, asset, signal) => ({ samples: await findFaces(services, asset, signal) }),
  script: async ({ storage }, { file }) => ({ text: await readText(await storage.pathOf(file)) }),
  highlights: ({ env }, _, signal, transcript) => findHighlights(env, transcript ?? { words: [] }, signal),
};

/** Analyses an asset's bytes or, for highlights and an alignment, its transcript. It stores nothing and buys nothing. */
export function analyse<Kind extends AnalysisKind>(
  services: MediaServices,
  asset: Asset,
  kind: Kind,
  signal?: AbortSignal,
  transcript?: Transcript,
): Promise<Analyses[Kind]> {
  return ANALYSERS[kind](services, asset, signal, transcript);
}

/** The transcript of a voiceover, whose words are known and need only their times. */
export async function transcribeScript(
  services: MediaServices,
  voice: Asset,
  script: string,
  signal?: AbortSignal,
): Promise<Transcript> {
  return timeScript(script, await pausesOf(services, voice, signal));
}
