import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import type { Env, SettingName } from '../config/env.ts';
import { messageOf, Refusal } from '../domain/errors.ts';
import { withLock } from './lock.ts';
import { cacheOf, isRoot, say } from './paths.ts';

/** A program that Greenlight needs, and where it can be had. */
export interface Requirement {
  name: string;
  setting: Extract<SettingName, `GREENLIGHT_${'FFMPEG' | 'FLITE' | 'TEMPORAL' | 'POSTGRES'}`>;
  /** Where packages put it without adding it to PATH. */
  folders?: string[];
  packages: { conda?: string; apt?: string; brew?: string };
  /** Fetches it from its makers, as the only file in the folder. */
  download?(folder: string): Promise<void>;
  /** Why this copy will not do, if it will not. */
  flaw(path: string): Promise<string | undefined>;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function copiesOf(name: string, env: Env, more: string[] = []): string[] {
  const folders = [...env.PATH.split(delimiter).filter(Boolean), ...more];
  return [...new Set(folders.map((folder) => resolve(folder, name)))].filter(isProgram);
}

const prefixOf = ({ name, packages: { conda = name } }: Requirement, env: Env) =>
  join(cacheOf(env), conda.replace('=', '-'));

// A conda prefix cannot be moved into place, so this file says that its install ran to the end.
const COMPLETE = '.complete';

/** From its setting, then PATH, then an earlier install. A setting that is wrong is refused, never passed over. */
export async function locate(wanted: Requirement, env: Env): Promise<string | undefined> {
  const flawOf = (path: string) => wanted.flaw(path).catch((error) => `does not run: ${firstLine(error)}`);
  const chosen = env[wanted.setting];
  if (chosen) {
    const path = chosen.includes('/') ? chosen : copiesOf(chosen, env)[0];
    const flaw = path && isProgram(path) ? await flawOf(path) : 'is not a program';
    if (flaw) throw new Refusal('configuration', `${wanted.setting} names ${chosen}, which ${flaw}.`);
    return path;
  }
  const prefix = prefixOf(wanted, env);
  const installed = existsSync(join(prefix, COMPLETE)) ? [join(prefix, 'bin')] : [];
  for (const path of copiesOf(wanted.name, env, [...(wanted.folders ?? []), ...installed])) {
    if (!(await flawOf(path))) return path;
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

function installersFor(wanted: Requirement, env: Env): Installer[] {
  const { conda, apt, brew } = wanted.packages;
  const prefix = prefixOf(wanted, env);
  const has = (name: string) => copiesOf(name, env).length > 0;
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
  if (wanted.download) {
    const run = async () => {
      const bin = join(prefix, 'bin');
      await mkdir(bin, { recursive: true });
      await wanted.download?.(bin);
      const [file = wanted.name] = await readdir(bin);
      await rename(join(bin, file), join(bin, wanted.name));
    };
    installers.push({ source: 'its makers', run: intoPrefix(run) });
  }
  if (apt && has('apt-get')) {
    // With no terminal to ask on, only root installs: sudo is never used unasked.
    const aptGet = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
    const run = async () => {
      if (!isRoot && !process.stdin.isTTY) throw new Error('apt needs root');
      await quietly({ reject: false })`${aptGet} update`;
      await quietly`${aptGet} install --yes --no-install-recommends ${apt}`;
    };
    installers.push({ source: 'apt', command: `sudo apt-get install ${apt}`, systemWide: true, run });
  }
  if (brew && has('brew')) {
    const run = () => quietly`brew install ${brew}`;
    installers.push({ source: 'Homebrew', command: `brew install ${brew}`, systemWide: true, run });
  }
  return installers;
}

async function permitted({ systemWide, command }: Installer, name: string): Promise<boolean> {
  if (!systemWide || !process.stdin.isTTY) return true;
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: `Greenlight needs ${name}. Run "${command}"?`, output: process.stderr })) === true;
}

/** Finds a program, installing it once per user if it is missing. */
export async function obtain(wanted: Requirement, env: Env): Promise<string> {
  return (await locate(wanted, env)) ?? withLock(cacheOf(env), () => install(wanted, env));
}

async function install(wanted: Requirement, env: Env): Promise<string> {
  const installers = installersFor(wanted, env);
  const failures: string[] = [];
  let path = await locate(wanted, env);
  for (const installer of installers) {
    if (path || !(await permitted(installer, wanted.name))) continue;
    say(`Installing ${wanted.name} from ${installer.source}, once...`);
    await installer.run().catch((error) => {
      const cause = String(error.stderr || messageOf(error)).trim();
      failures.push(` From ${installer.source}: ${cause.split('\n').at(-1)?.slice(0, 200)}`);
    });
    path = await locate(wanted, env);
  }
  if (path) return path;
  const command =
    installers.find((each) => each.command)?.command ??
    `micromamba install -c conda-forge ${wanted.packages.conda ?? wanted.name}`;
  throw new Refusal(
    'configuration',
    `No usable ${wanted.name} was found. Run "${command}", or set ${wanted.setting}.${failures.join('')}`,
  );
}
