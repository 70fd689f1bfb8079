import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import type { Env, SettingName } from '../config/env.ts';
import { messageOf, Refusal } from '../domain/errors.ts';
import { withLock } from './lock.ts';
import { cacheOf, isRoot, say } from './paths.ts';

/** A program that Greenlight needs: how to find it, check it and install it. */
export interface ProgramSpec {
  name: string;
  /** The setting that names a copy to use. */
  setting: Extract<SettingName, `GREENLIGHT_${'FFMPEG' | 'FLITE' | 'WHISPER' | 'TEMPORAL' | 'POSTGRES'}`>;
  /** Where packages put it without adding it to PATH. */
  folders?: string[];
  packages: { conda?: string; apt?: string; brew?: string };
  /** Downloads its official build, as the only file in the folder. */
  download?(folder: string): Promise<void>;
  /** Why this copy cannot be used, or undefined if it can. It follows the word "which" in a message. */
  whyUnusable(path: string): Promise<string | undefined>;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function findOnPath(name: string, env: Env, extraFolders: string[] = []): string[] {
  const folders = [...env.PATH.split(delimiter).filter(Boolean), ...extraFolders];
  return [...new Set(folders.map((folder) => resolve(folder, name)))].filter(isExecutable);
}

const installFolderOf = ({ name, packages: { conda = name } }: ProgramSpec, env: Env) =>
  join(cacheOf(env), conda.replace('=', '-'));

// Conda cannot install under one name and then rename, so this file marks an install that finished.
const COMPLETE = '.complete';

/** Tries its setting, PATH, then an earlier install. It skips an unusable copy, unless the setting names it. */
export async function findProgram(spec: ProgramSpec, env: Env): Promise<string | undefined> {
  const whyUnusable = (path: string) => spec.whyUnusable(path).catch((error) => `does not run: ${firstLine(error)}`);
  const chosen = env[spec.setting];
  if (chosen) {
    const path = chosen.includes('/') ? chosen : findOnPath(chosen, env)[0];
    const problem = path && isExecutable(path) ? await whyUnusable(path) : 'is not a program';
    if (problem) throw new Refusal('configuration', `${spec.setting} names ${chosen}, which ${problem}.`);
    return path;
  }
  const prefix = installFolderOf(spec, env);
  const installed = existsSync(join(prefix, COMPLETE)) ? [join(prefix, 'bin')] : [];
  for (const path of findOnPath(spec.name, env, [...(spec.folders ?? []), ...installed])) {
    if (!(await whyUnusable(path))) return path;
  }
  return undefined;
}

const firstLine = (error: unknown) => messageOf(error).split('\n')[0];

interface Installer {
  source: string;
  /** What a person would type to do the same. */
  command?: string;
  /** It changes the whole system, so a person at a terminal is asked first. */
  systemWide?: boolean;
  run(): Promise<unknown>;
}

function installersFor(spec: ProgramSpec, env: Env): Installer[] {
  const { conda, apt, brew } = spec.packages;
  const prefix = installFolderOf(spec, env);
  const has = (name: string) => findOnPath(name, env).length > 0;
  const quietly = execa({ env: { PATH: env.PATH }, stdin: 'inherit' });
  const intoPrefix = (fill: () => Promise<unknown>) => async () => {
    await rm(prefix, { recursive: true, force: true });
    await fill();
    await writeFile(join(prefix, COMPLETE), '');
  };

  const installers: Installer[] = [];
  if (conda && has('micromamba')) {
    const where = ['--root-prefix', join(cacheOf(env), 'micromamba'), '--prefix', prefix];
    const run = () => quietly`micromamba create --yes --quiet ${where} --override-channels -c conda-forge ${conda}`;
    installers.push({ source: 'conda-forge', run: intoPrefix(run) });
  }
  if (spec.download) {
    const run = async () => {
      const bin = join(prefix, 'bin');
      await mkdir(bin, { recursive: true });
      await spec.download?.(bin);
      const [file = spec.name] = await readdir(bin);
      await rename(join(bin, file), join(bin, spec.name));
    };
    installers.push({ source: 'its makers', run: intoPrefix(run) });
  }
  if (apt && has('apt-get')) {
    // With no terminal to ask on, only root installs: sudo is never used unasked.
    const aptGet = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
    const run = async () => {
      if (!isRoot && !process.stdin.isTTY) throw new Error('apt needs root');
      await quietly({ reject: false })`${aptGet} update`;
      await quietly`${aptGet} install --yes --no-install-recommends ${apt.split(' ')}`;
    };
    installers.push({ source: 'apt', command: `sudo apt-get install ${apt}`, systemWide: true, run });
  }
  if (brew && has('brew')) {
    const run = () => quietly`brew install ${brew}`;
    installers.push({ source: 'Homebrew', command: `brew install ${brew}`, systemWide: true, run });
  }
  return installers;
}

async function isPermitted({ systemWide, command }: Installer, name: string): Promise<boolean> {
  if (!systemWide || !process.stdin.isTTY) return true;
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: `Greenlight needs ${name}. Run "${command}"?`, output: process.stderr })) === true;
}

/** Finds a program, installing it once per user if it is missing. */
export async function findOrInstall(spec: ProgramSpec, env: Env): Promise<string> {
  return (await findProgram(spec, env)) ?? withLock(cacheOf(env), () => install(spec, env));
}

async function install(spec: ProgramSpec, env: Env): Promise<string> {
  const installers = installersFor(spec, env);
  const failures: string[] = [];
  let path = await findProgram(spec, env);
  for (const installer of installers) {
    if (path || !(await isPermitted(installer, spec.name))) continue;
    say(`Installing ${spec.name} from ${installer.source}, once...`);
    await installer.run().catch((error) => {
      const cause = String(error.stderr || messageOf(error)).trim();
      failures.push(` From ${installer.source}: ${cause.split('\n').at(-1)?.slice(0, 200)}`);
    });
    path = await findProgram(spec, env);
  }
  if (path) return path;
  const command =
    installers.find((each) => each.command)?.command ??
    `micromamba install -c conda-forge ${spec.packages.conda ?? spec.name}`;
  throw new Refusal(
    'configuration',
    `No usable ${spec.name} was found. Run "${command}", or set ${spec.setting}.${failures.join('')}`,
  );
}
