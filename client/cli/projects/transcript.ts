import { type Command, Option } from 'commander';
import { refuse } from '../../../domain/errors.ts';
import { clockTime, toTicks } from '../../../domain/time.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { Greenlight, ResultOf } from '../../sdk.ts';
import { parseNumber, subcommand } from '../options.ts';
import { printOperation, printResult, withGreenlight } from '../session.ts';
import { showStatus } from '../status-line.ts';

const MOST_PLACES = 200;

type Revision = { project: string; revision?: number };
type Options = { out?: string; search?: string; correct?: string; to?: string; revision?: number };

const lineAt = (start: number, text: string) => `${clockTime(toTicks(start)).padStart(9)}  ${text}`;

const sentenceLines = ({ sentences }: ResultOf<'getTranscript'>) =>
  sentences.length ? sentences.map(({ start, text }) => lineAt(start, text)) : ['Nothing is said.'];

function placeLines(query: string, { exact, total, places }: ResultOf<'searchTranscript'>): string[] {
  const closest = total ? ' The closest:' : '';
  const heading = `${quoted(query)} is ${exact ? `said ${count(total, 'time')}:` : `not said.${closest}`}`;
  return [heading, ...places.slice(0, exact ? undefined : 5).map(({ start, context }) => lineAt(start, context))];
}

/** Only when there is something to transcribe does the command start work, and so bring this shell's settings. */
async function transcribeIfNeeded(revision: Revision): Promise<void> {
  const { complete } = await withGreenlight({}, (greenlight) =>
    greenlight.getTranscript({ ...revision, toSeconds: 0 }),
  );
  if (complete) return;
  await withGreenlight({ startsWork: true }, async (greenlight) => {
    showStatus('Transcribing');
    // A viewer may still read what there is.
    await greenlight.transcribeProject(revision).catch((error) => {
      if (error.code !== 'forbidden') throw error;
    });
  });
}

async function transcript(project: string, { out, search, correct, to, revision }: Options): Promise<void> {
  if ((correct === undefined) !== (to === undefined)) refuse('--correct and --to go together.');
  const of = { project, revision };
  await transcribeIfNeeded(of);
  if (search !== undefined) {
    const input = { ...of, query: search, limit: MOST_PLACES };
    return printOperation('searchTranscript', input, (found) => placeLines(search, found));
  }
  async function call(greenlight: Greenlight) {
    if (correct !== undefined) await greenlight.correctTranscript({ project, says: correct, text: to ?? '' });
    const outputs = out === undefined ? undefined : [await greenlight.exportTranscript({ ...of, out })];
    return { ...(await greenlight.getTranscript(of)), outputs };
  }
  return printResult(call, (result) => result.outputs?.map(({ path }) => path) ?? sentenceLines(result));
}

export function addTranscriptCommand(program: Command): void {
  subcommand(program, 'transcript <project>', 'read, search, correct or export what it says, as it now plays')
    .option('--out <file>', 'write it to a file: .txt .srt .vtt .json')
    .addOption(new Option('--search <words>', 'list where they are said').conflicts(['out', 'correct']))
    .addOption(new Option('--correct <words>', 'change them everywhere, as a new revision').conflicts('revision'))
    .option('--to <words>', 'what they should read')
    .option('--revision <number>', 'as it was then', parseNumber)
    .action(transcript);
}
