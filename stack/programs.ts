import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../config/env.ts';
import type { Programs } from '../config/settings.ts';
import { messageOf } from '../domain/errors.ts';
import { fontEnvironment } from './fonts.ts';
import { findOrInstall, type ProgramSpec } from './install.ts';
import { say } from './paths.ts';

/** Another program from the same folder, such as ffmpeg's ffprobe, so that their versions agree. */
export const siblingProgram = (program: string, name: string): string => join(dirname(realpathSync(program)), name);

export const FFMPEG: ProgramSpec = {
  name: 'ffmpeg',
  setting: 'GREENLIGHT_FFMPEG',
  folders: ['/opt/homebrew/opt/ffmpeg-full/bin', '/usr/local/opt/ffmpeg-full/bin'],
  packages: { conda: 'ffmpeg', apt: 'ffmpeg', brew: 'ffmpeg-full' },
  async whyUnusable(path) {
    if (!existsSync(siblingProgram(path, 'ffprobe'))) return 'has no ffprobe beside it';
    const { stdout } = await execa(path, ['-version']);
    const missing = ['libx264', 'libass'].filter((library) => !stdout.includes(`--enable-${library}`));
    return missing.length > 0 ? `was built without ${missing.join(' and ')}` : undefined;
  },
};

export const FLITE: ProgramSpec = {
  name: 'flite',
  setting: 'GREENLIGHT_FLITE',
  packages: { conda: 'flite', apt: 'flite', brew: 'flite' },
  whyUnusable: async (path) => (/voices/i.test((await execa(path, ['-lv'])).stdout) ? undefined : 'lists no voices'),
};

/** Unlike the others, it is installed only when something is first transcribed. */
export const WHISPER: ProgramSpec = {
  name: 'whisper-cli',
  setting: 'GREENLIGHT_WHISPER',
  packages: { conda: 'whisper.cpp', brew: 'whisper-cpp' },
  async whyUnusable(path) {
    const { all } = await execa(path, ['--help'], { all: true });
    return all.includes('--split-on-word') ? undefined : 'cannot time words';
  },
};

export async function findOrInstallPrograms(env: Env): Promise<Programs> {
  const ffmpeg = await findOrInstall(FFMPEG, env);
  // Editing footage does not need a voice, so its absence must not stop the stack.
  const flite = await findOrInstall(FLITE, env).catch((error) => {
    if (env[FLITE.setting]) throw error;
    say(`The draft voice will not work. ${messageOf(error)}`);
    return FLITE.name;
  });
  return { ffmpeg, ffprobe: siblingProgram(ffmpeg, 'ffprobe'), flite, env: await fontEnvironment(env) };
}
