import type { Programs, Settings } from '../config/settings.ts';
import { isWarm, type StackOptions } from './needs.ts';
import { type Env, homeOf } from './paths.ts';
import { settingsOf } from './settings.ts';
import { readState } from './state.ts';

/** Where the services are, once all of them are running. With the stack warm it loads nothing and starts nothing. */
export async function ensureStack(env: Env = process.env, options: StackOptions = {}): Promise<Settings> {
  const state = readState(homeOf(env));
  const settings = settingsOf(env, state);
  return isWarm(env, state, options) ? settings : (await import('./repair.ts')).repair(env, options);
}

/** Finds ffmpeg, flite and fonts, installing what is missing. */
export async function findPrograms(env: Env = process.env): Promise<Programs> {
  return (await import('./programs.ts')).obtainPrograms(env);
}
