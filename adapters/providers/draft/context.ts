import { join } from 'node:path';
import { type RunOptions, runFfmpeg } from '../../ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../media-services.ts';

export interface DraftContext extends Pick<MediaServices, 'programs'> {
  folder: string;
  signal?: AbortSignal;
}

/** Runs ffmpeg in the draft's folder, and resolves to the path of the file that it wrote. */
export async function encode(
  { programs, folder, signal }: DraftContext,
  name: string,
  args: string[],
  feeds?: RunOptions['feeds'],
): Promise<string> {
  await runFfmpeg(programs, [...args, name], { cwd: folder, signal, feeds });
  return join(folder, name);
}
