import { type Command, Option } from 'commander';
import type { InputOf } from '../../http.ts';
import { importFiles, readJson, readText } from '../input.ts';
import { collect, parseNumber, subcommand, withApproval, withRequestOptions } from '../options.ts';
import { onTerminal } from '../output.ts';
import { actAndDrive, type DriveOptions } from './drive.ts';

const withInputs = (command: Command) =>
  withRequestOptions(command)
    .argument('<request>', 'what you want, in plain language, or - to read it from standard input')
    .option('--select <item>', 'an item, by id or name, that "this" refers to', collect)
    .option('--playhead <seconds>', 'the time that "here" refers to', parseNumber)
    .option('--id <key>', 'the same key gives the same run, and is refused with other input')
    .addOption(new Option('--posture <posture>', 'how much may run unasked').choices(['manual', 'guided', 'auto']))
    .option('--queue', 'plan it only once the earlier turns have ended')
    .option('--steps <json>', 'exact tool calls, in place of planning the request');

/** The options that are not named here go to `startRun` as they are. */
type StartOptions = DriveOptions & Omit<InputOf<'startRun'>, 'steps'> & { ref?: string[]; id?: string; steps?: string };

async function start(mode: 'run' | 'plan', typed: string, options: StartOptions): Promise<void> {
  const { yes, confirm, out, detach, id: key, media = [], ref = [], steps: json, ...input } = options;
  const request = typed === '-' ? await readText('-') : typed;
  const prompts = mode === 'run' && onTerminal && !detach;
  const drive = { yes, confirm, out, detach, prompts, planOnly: mode === 'plan' };
  return actAndDrive(drive, [...media, ...ref], async (greenlight) => {
    const steps = json === undefined ? undefined : await readJson(json);
    const files = { media: await importFiles(greenlight, media), refs: await importFiles(greenlight, ref) };
    return greenlight.startRun({ ...input, ...files, request, mode, key, steps });
  });
}

export function addStartCommands(program: Command): void {
  withApproval(withInputs(subcommand(program, 'run', 'plan a request, and run it once it is approved')))
    .addHelpText(
      'after',
      '\nExample:\n  greenlight run "cut the silences and add the title \'Q3\'" --media talk.mp4 --project talk --yes --out q3.mp4',
    )
    .action((request, options) => start('run', request, options));

  withInputs(subcommand(program, 'plan', 'plan a request, and stop at the card or the question'))
    .addHelpText('after', '\nExample:\n  greenlight plan "delete the last clip" --project talk')
    .action((request, options) => start('plan', request, options));
}
