import type { Command } from 'commander';
import { extensionOf, requireWritable } from '../../../adapters/files/out-file.ts';
import { Refusal } from '../../../domain/errors.ts';
import { quoted } from '../../../domain/words.ts';
import { importFiles } from '../input.ts';
import { withRequestOptions } from '../options.ts';
import { bold, EXIT, print } from '../output.ts';
import { cardLines, outcomeLines } from '../runs/card.ts';
import { withGreenlight } from '../session.ts';

interface Options {
  project?: string;
  conversation?: string;
  media?: string[];
  ref?: string[];
  budget?: number;
  run?: string;
  out?: string;
}

async function speak(file: string, { media = [], ref = [], out, ...options }: Options): Promise<void> {
  if (out && extensionOf(out) !== 'wav') throw new Refusal('bad_input', 'The spoken reply is a .wav file.');
  if (out) await requireWritable(out, [file, ...media, ...ref]);
  await withGreenlight({ startsWork: true }, async (greenlight) => {
    const [audio = ''] = await importFiles(greenlight, [file]);
    const spoken = await greenlight.speakRequest({
      ...options,
      audio,
      media: await importFiles(greenlight, media),
      refs: await importFiles(greenlight, ref),
    });
    if (out) await greenlight.saveReply({ asset: spoken.reply.asset, out });
    const { heard, run } = spoken;
    const reply = { ...spoken.reply, path: out ?? spoken.reply.path };
    print({ heard, run, reply }, () => [
      `${bold('Heard:')} ${quoted(heard, Infinity)}`,
      ...(run?.status === 'awaiting_approval' ? cardLines(run) : []),
      ...(run ? outcomeLines(run) : []),
      `${bold('Reply:')} ${reply.text}`,
      `${bold('Audio:')} ${reply.path}`,
    ]);
    process.exitCode = run && !run.endedAt ? EXIT.done : EXIT.failed;
  });
}

export function addVoiceCommands(program: Command): void {
  withRequestOptions(program.command('say <file>'))
    .description('plan a spoken request, and have its card or question read back; it never runs anything')
    .option('--run <run>', "answer this run's question, in place of starting one")
    .option('--out <file>', 'write the spoken reply to this .wav file')
    .action(speak);
}
