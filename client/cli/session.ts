import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { checkEnv, parseEnv } from '../../config/env.ts';
import type { Settings } from '../../config/settings.ts';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { ensureStack } from '../../stack/index.ts';
import { homeOf, loopbackUrl } from '../../stack/paths.ts';
import { readState } from '../../stack/state.ts';
import type { ConnectOptions, Greenlight } from '../sdk.ts';
import { connectLazily } from './connect.ts';
import { print } from './output.ts';
import { showStatus } from './status-line.ts';

const REVIVE_EVERY_MS = 1000;

/** The options that every command takes. */
export const target: { server?: string; workspace?: string; encoding?: string } = {};

export function addTargetOptions(program: Command): void {
  program
    .option('--server <url>', 'call this server, with the key in GREENLIGHT_KEY (env: GREENLIGHT_URL)')
    .option('--workspace <name>', 'act in this workspace (env: GREENLIGHT_WORKSPACE)')
    .option('--encoding <name>', 'of text files that are not UTF-8, such as windows-1252')
    .hook('preAction', () => {
      const { GREENLIGHT_URL: server, GREENLIGHT_WORKSPACE: workspace } = checkEnv().env;
      Object.assign(target, { server, workspace }, program.opts());
    });
}

/**
 * Connects for one command, and keeps the embedded stack alive while it lasts. Only a command that `startsWork`
 * restarts the worker with this shell's keys, so that looking at a run from another shell never takes them away.
 */
export async function withGreenlight(
  work: (greenlight: Greenlight) => Promise<void>,
  { startsWork = false, ...options }: Pick<ConnectOptions, 'actor' | 'workspace'> & { startsWork?: boolean } = {},
): Promise<void> {
  const { server: url, workspace } = target;
  if (url) {
    const { connect } = await import('../sdk.ts');
    const greenlight = await connect({ url, key: parseEnv().GREENLIGHT_KEY, workspace, ...options });
    return work(greenlight).finally(() => {
      showStatus('');
      return greenlight.close();
    });
  }
  const settings = await ensureStack(process.env, { keepWorker: !startsWork });
  const onRenderProgress = (fraction: number) => showStatus(`Rendering, ${Math.round(fraction * 100)}%`);
  const greenlight = await connectLazily(withConsoleAddress(settings), {
    onRenderProgress,
    workspace: workspace || undefined,
    ...options,
  });
  let reviving: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    // If it cannot be revived, the command's own next call says so.
    reviving ??= ensureStack(process.env, { keepWorker: true })
      .catch(() => {})
      .finally(() => (reviving = undefined));
  }, REVIVE_EVERY_MS);
  try {
    await work(greenlight);
  } finally {
    clearInterval(timer);
    showStatus('');
    await Promise.all([reviving, greenlight.close()]);
  }
}

/** So that sign-in links and webhooks made here lead to the embedded console. */
function withConsoleAddress(settings: Settings): Settings {
  const { api } = readState(homeOf(settings.env));
  const address = settings.env.GREENLIGHT_PUBLIC_URL ?? (api && loopbackUrl(api.port));
  return { ...settings, env: { ...settings.env, GREENLIGHT_PUBLIC_URL: address } };
}

/** Puts files in the library, and resolves to their ids. */
export const imported = async (greenlight: Greenlight, paths: string[] = []): Promise<string[]> =>
  (await greenlight.importFiles({ paths, encoding: target.encoding })).map(({ id }) => id);

/** For an option that may be given many times. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function number(value: string): number {
  if (!/^\d+(\.\d+)?$/.test(value)) throw new InvalidArgumentError('Expected a number, in digits alone.');
  return Number(value);
}

export function collectPairs(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export const collectNumbers = (value: string, earlier: number[] = []): number[] => [...earlier, number(value)];

/** A file's text, or for -, that of standard input. */
export async function readText(path: string): Promise<string> {
  const files = await import('../../adapters/files/text-file.ts');
  const { encoding } = target;
  return path === '-'
    ? files.decodeText(await buffer(process.stdin), { encoding })
    : files.readText(path, { encoding });
}

/** Given inline, as a file's path, or as - for standard input. */
export async function readJson(source: string): Promise<unknown> {
  const text = /^\s*[[{]/.test(source) ? source : await readText(source);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal('bad_input', `That could not be read as JSON: ${messageOf(error)}`);
  }
}

/** A command that makes one call and prints its result. */
export const report = <Result>(
  call: (greenlight: Greenlight) => Promise<Result>,
  lines: (result: Result) => string[],
  options = {},
) =>
  withGreenlight(async (greenlight) => {
    const result = await call(greenlight);
    showStatus('');
    print(result, () => lines(result));
  }, options);
