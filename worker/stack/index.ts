import type { Programs } from '../../domain/settings.ts';
import type { Env } from './places.ts';

/** Finds ffmpeg, flite and fonts, installing what is missing. */
export async function findPrograms(env: Env = process.env): Promise<Programs> {
  return (await import('./programs.ts')).obtainPrograms(env);
}
