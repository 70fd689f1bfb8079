import { extensionOf, formatCalled, requireFormat, requireWritable } from '../../../adapters/files/out-file.ts';
import { Refusal } from '../../../domain/errors.ts';
import { isBucketUrl, isPattern, parsePattern } from '../../../domain/recipes/naming.ts';
import { isPictureFormat } from '../../../domain/render/formats.ts';
import type { Greenlight, ResultOf, RunView } from '../../sdk.ts';
import { EXIT, print, red, say, show, wantsJson } from '../output.ts';
import { withGreenlight } from '../session.ts';
import { cardLines, outcomeLines, rowTable } from './card.ts';
import { withStills } from './stills.ts';

/** Loaded on first use, since it needs Postgres's client and the schemas of runs. */
export const follow: typeof import('./follow.ts').follow = async (...args) =>
  (await import('./follow.ts')).follow(...args);

export interface DriveOptions {
  /** Approve the first card that comes. */
  yes?: boolean;
  confirm?: boolean;
  /** Ask on the terminal for whatever is missing. */
  prompts?: boolean;
  /** Stopping at a card or a question is what was asked for. */
  planOnly?: boolean;
  /** This command is the one that denies the run, so a denial is no failure. */
  denying?: boolean;
  detach?: boolean;
  out?: string;
}

export type DecisionResult = ResultOf<'decide'>;

/** Starts or resumes a run with `act`, and drives it. --out is checked first, before anything is bought. */
export async function actAndDrive(
  options: DriveOptions,
  inputs: string[],
  act: (greenlight: Greenlight) => Promise<RunView | DecisionResult>,
): Promise<void> {
  if (options.out && options.detach)
    throw new Refusal('bad_input', '--out has to wait for the result, so it cannot go with --detach.');
  if (options.out && isBucketUrl(options.out))
    throw new Refusal('bad_input', 'Only a batch or a schedule delivers to a bucket, and is told so when it is made.');
  if (options.out && isPattern(options.out)) requireFormat(parsePattern(options.out).names);
  else if (options.out) await requireWritable(options.out, inputs);
  await withGreenlight({ startsWork: true }, async (greenlight) => {
    const result = await act(greenlight);
    if (!('accepted' in result)) return driveRun(greenlight, result, options);
    return result.accepted ? driveRun(greenlight, result.run, options) : printRefusal(greenlight, result);
  });
}

/** Follows a run, approving and answering as the options allow, then prints it and sets the exit status. */
export async function driveRun(greenlight: Greenlight, first: RunView, options: DriveOptions): Promise<void> {
  let { yes } = options;
  let run = first;
  for (;;) {
    // With --detach and --yes, the card is still waited for, since it has to be approved.
    if (!options.detach || (yes && run.status === 'planning')) run = await follow(greenlight, run);
    run = await withStills(greenlight, run);
    if (run.status === 'awaiting_approval') show(cardLines(run));

    const decided = await nextDecision(greenlight, run, { ...options, yes });
    if (!decided) return printRun(greenlight, run, options);
    if (!decided.accepted) return printRefusal(greenlight, decided);
    if (decided.run.status === 'denied') return printRun(greenlight, decided.run, { denying: true });
    // --yes covers one card. If the run comes back with another, a person has not seen that one.
    if (run.status === 'awaiting_approval') yes = false;
    run = decided.run;
  }
}

async function nextDecision(
  greenlight: Greenlight,
  run: RunView,
  options: DriveOptions,
): Promise<DecisionResult | undefined> {
  const { plan, question } = run;
  const proposed = run.status === 'awaiting_approval';
  if (proposed && plan && options.yes && (options.confirm || plan.confirmations.length === 0)) {
    return greenlight.decide({ run: run.id, decision: 'approve', planHash: plan.hash, confirm: options.confirm });
  }
  if (!options.prompts || !(question || proposed)) return undefined;
  const { askPerson } = await import('./prompts.ts');
  return askPerson(greenlight, run, options);
}

/** Prints a decision that was not accepted. The JSON has both the run and the error, for scripts to read. */
async function printRefusal(greenlight: Greenlight, { code, reason, ...decided }: DecisionResult): Promise<void> {
  if (code === 'pending') {
    say(reason);
    return printRun(greenlight, decided.run, {});
  }
  const run = code === 'project_moved' ? await follow(greenlight, decided.run) : decided.run;
  if (code === 'project_moved')
    show([...(run.status === 'awaiting_approval' ? cardLines(run) : []), ...outcomeLines(run)]);
  if (wantsJson) print({ ...run, error: { code, message: reason } }, () => []);
  else say(`${red('Refused:')} ${reason}`);
  process.exitCode = EXIT.failed;
}

async function printRun(
  greenlight: Greenlight,
  latest: RunView,
  { out, planOnly, detach, denying }: DriveOptions,
): Promise<void> {
  let run = latest;
  const ranRecipe = run.endedAt && run.plan?.steps.some(({ tool }) => tool === 'recipe.run');
  const rows = ranRecipe ? await greenlight.getRowResults({ run: run.id }) : undefined;
  // One bad row loses no other, if each has a name of its own.
  const hasResults =
    run.status === 'completed' || (isPattern(out ?? '') && rows?.some(({ status }) => status === 'completed'));
  const delivered = rows?.flatMap(({ files }) =>
    files.map(({ address: path, asset, name }) => ({ path, asset, name })),
  );
  const outputs = out && hasResults ? await greenlight.exportRun({ run: run.id, out }) : delivered;
  // A thumbnail that the run made is still to be fetched, unless it is what was just written.
  const isLeft = (line: string) =>
    isPictureFormat(extensionOf(line)) && !isPictureFormat(formatCalled(extensionOf(out ?? '')) ?? '');
  if (outputs?.length)
    run = { ...run, outputs, suggestions: run.suggestions.filter((line) => !line.includes('--out') || isLeft(line)) };
  if (run.status === 'not_runnable' && !wantsJson) say(...outcomeLines(run));
  else
    print({ ...run, rows }, () => [
      ...(rows?.length ? rowTable(rows) : []),
      ...(detach && !run.waiting ? [run.id] : []),
      ...outcomeLines(run),
    ]);

  process.exitCode = exitStatusOf(run, run.status === 'denied' && Boolean(denying), planOnly);
}

function exitStatusOf({ status, endedAt }: RunView, deniedHere: boolean, planOnly = false): number {
  if (endedAt) return status === 'completed' || deniedHere ? EXIT.done : EXIT.failed;
  if (status === 'planning' || status === 'running') return EXIT.done;
  return planOnly && status !== 'paused' ? EXIT.done : EXIT.waiting;
}
