import { Context } from '@temporalio/activity';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { withOnePrepared } from '../../adapters/import/prepare.ts';
import { speak } from '../../adapters/providers/draft/sounds.ts';
import { NoSpeechModel } from '../../adapters/speech/model.ts';
import { transcribe } from '../../adapters/speech/transcribe.ts';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import { joinWords } from '../../domain/projects/transcript.ts';
import { cleanText } from '../../domain/runs/signals.ts';
import { findAnalyses, getAsset, saveAsset } from '../../store/projects/assets.ts';
import type { Services } from '../services.ts';

/** The transcript is not stored, since it may hold a secret that only the whole sentence gives away. */
export async function hearRequest(services: Services, input: { workspace: string; audio: string }): Promise<string> {
  const asset = await getAsset(services.db, input.workspace, input.audio);
  const [given] = await findAnalyses(services.db, [{ asset: asset.id, kind: 'transcript' }]);
  const signal = Context.current().cancellationSignal;
  const { words } =
    (given?.body as Transcript | undefined) ??
    (await withOnePrepared(services, asset, { signal }, (played) => transcribe(services, played, signal)).catch(
      (error) => {
        if (!(error instanceof NoSpeechModel)) throw error;
        throw new Refusal(
          'configuration',
          'There is no speech model to hear it with. Install whisper.cpp (whisper-cli on PATH, or GREENLIGHT_WHISPER), or set GREENLIGHT_TRANSCRIBE_URL to a speech server.',
        );
      },
    ));
  return cleanText(joinWords(words)).trim();
}

/** Speaks with the free draft voice, so nothing is reserved or charged. */
export function speakReply(
  services: Services,
  { workspace, text }: { workspace: string; text: string },
): Promise<string> {
  const { db, programs, storage } = services;
  return storage.withScratch(async (folder) => {
    const path = await speak({ programs, folder, signal: Context.current().cancellationSignal }, { prompt: text });
    const { extension, ...facts } = await probe(programs, path, 'the reply');
    const file = await storage.put(path, extension);
    const id = derivedId('asset', workspace, file);
    await saveAsset(db, workspace, { ...facts, id, file, name: `spoken reply.${extension}` }, true);
    return id;
  });
}
