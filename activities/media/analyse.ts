import type { Asset } from '../../domain/asset.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Analyses, AnalysisKind, Pauses, Transcript } from '../../domain/footage/analysis.ts';
import { timeScript } from '../../domain/footage/transcript.ts';
import { quoted } from '../../domain/words.ts';
import type { MediaServices } from '../services.ts';
import { measurePauses } from './analyse-pauses.ts';

async function pausesOf({ programs, storage }: MediaServices, asset: Asset, signal?: AbortSignal): Promise<Pauses> {
  if (!asset.sound) return { sound: [], signal: [] };
  return measurePauses(programs, await storage.pathOf(asset.file), signal);
}

/** Works out one kind of fact from an asset's bytes. It changes nothing and buys nothing. */
export async function analyse<Kind extends AnalysisKind>(
  services: MediaServices,
  asset: Asset,
  kind: Kind,
  signal?: AbortSignal,
): Promise<Analyses[Kind]> {
  if (kind !== 'pauses') throw new Refusal('configuration', `${quoted(asset.name)} has no ${kind}.`);
  return (await pausesOf(services, asset, signal)) as Analyses[Kind];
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
