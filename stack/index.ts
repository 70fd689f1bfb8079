import { parseEnv, type RawEnv } from '../config/env.ts';
import type { Programs, Settings } from '../config/settings.ts';
import { isWarm, type StackOptions } from './needs.ts';
import { homeOf } from './paths.ts';
import { settingsOf } from './settings.ts';
import { readState } from './state.ts';

/** Where the services are, once all of them are running. With the stack warm it loads nothing and starts nothing. */
export async function ensureStack(raw: RawEnv = process.env, options: StackOptions = {}): Promise<Settings> {
  const env = parseEnv(raw);
  const request = { ...options, env, raw };
  const state = readState(homeOf(env));
  const settings = await settingsOf(env, state);
  return isWarm(request, state) ? settings : (await import('./repair.ts')).repair(request);
}

/** Finds ffmpeg, flite and fonts, installing what is missing. */
export async function findPrograms(raw: RawEnv = process.env): Promise<Programs> {
  return (await import('./programs.ts')).obtainPrograms(parseEnv(raw));
}
