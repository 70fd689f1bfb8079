import { type Command, InvalidArgumentError } from 'commander';
import { checkEnv } from '../../stack/env.ts';

/** The options that every command takes. */
export const globalOptions: { server?: string; workspace?: string; encoding?: string } = {};

export function addGlobalOptions(program: Command): void {
  program
    .option('--server <url>', 'call this server, with the key in GREENLIGHT_KEY (env: GREENLIGHT_URL)')
    .option('--workspace <name>', 'act in this workspace (env: GREENLIGHT_WORKSPACE)')
    .option('--encoding <name>', 'of text files that are not UTF-8, such as windows-1252')
    .hook('preAction', () => {
      const { GREENLIGHT_URL: server, GREENLIGHT_WORKSPACE: workspace } = checkEnv().env;
      Object.assign(globalOptions, { server, workspace }, program.opts());
    });
}

export const subcommand = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description);

/** For an option that may be given many times. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function parseNumber(value: string): number {
  if (!/^\d+(\.\d+)?$/.test(value)) throw new InvalidArgumentError('Expected a number, in digits alone.');
  return Number(value);
}

export function collectPairs(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export const collectNumbers = (value: string, earlier: number[] = []): number[] => [...earlier, parseNumber(value)];

export const withPeriod = (command: Command) =>
  command
    .option('--since <time>', 'from this UTC day or ISO time')
    .option('--until <time>', 'up to this UTC day or ISO time, not including it');

export const withResult = (command: Command) =>
  command
    .option('--out <file>', 'write the result here; the extension picks the format')
    .option('--detach', 'return at once, and let it run');

export const withApproval = (command: Command) =>
  withResult(
    command
      .option('--yes', 'approve the plan that is shown')
      .option('--confirm', 'confirm it too, where the card asks for that'),
  );

/** What a typed request and a spoken one both take. */
export const withRequestOptions = (command: Command) =>
  command
    .option('--project <name>', 'the project to work on, created if it is new')
    .option(
      '--media <file>',
      'append a file to the timeline; a .srt, .vtt or .ass transcribes the file before it',
      collect,
    )
    .option('--ref <file>', 'put a file in the library for the request to use', collect)
    .option('--budget <credits>', 'the most that it may spend', parseNumber)
    .option('--conversation <id>', "be its next turn; by default, that of the project's latest")
    .option('--model <name>', 'the planner\'s model for this turn, or "offline"')
    .option('--thinking <level>', 'none, low, medium, high, xhigh or max');
