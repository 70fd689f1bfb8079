import { requireWritable } from '../../../adapters/files/out-file.ts';
import { Refusal } from '../../../domain/errors.ts';
import type { Greenlight, ResultOf, RunView } from '../../sdk.ts';
import { EXIT, print, red, say, show, wantsJson } from '../output.ts';
import { withGreenlight } from '../session.ts';
import { cardLines, outcomeLines, rowTable } from './card.ts';
import { follow } from './follow.ts';

export interface Wishes {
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

export type Decided = ResultOf<'decide'>;

/** Runs a command that sets work going. What is wrong with --out is said before anything is bought. */
export async function work(
  wishes: Wishes,
  inputs: string[],
  act: (greenlight: Greenlight) => Promise<RunView | Decided>,
): Promise<void> {
  if (wishes.out && wishes.detach)
    throw new Refusal('bad_input', '--out has to wait for the result, so it cannot go with --detach.');
  if (wishes.out) await requireWritable(wishes.out, inputs);
  await withGreenlight(
    async (greenlight) => {
      const result = await act(greenlight);
      if (!('accepted' in result)) return conduct(greenlight, result, wishes);
      return result.accepted ? conduct(greenlight, result.run, wishes) : refused(greenlight, result);
    },
    { startsWork: true },
  );
}

/** Sees a run as far as it can go without someone else, then reports it and sets the exit status. */
export async function conduct(greenlight: Greenlight, first: RunView, wishes: Wishes): Promise<void> {
  let { yes } = wishes;
  let run = first;
  for (;;) {
    // With --detach and --yes, the card is still waited for, since it has to be approved.
    if (!wishes.detach || (yes && run.status === 'planning')) run = await follow(greenlight, run);
    if (run.status === 'awaiting_approval') show(cardLines(run));

    const decided = await nextDecision(greenlight, run, { ...wishes, yes });
    if (!decided) return finish(greenlight, run, wishes);
    if (!decided.accepted) return refused(greenlight, decided);
    if (decided.run.status === 'denied') return finish(greenlight, decided.run, { denying: true });
    // --yes covers one card. If the run comes back with another, a person has not seen that one.
    if (run.status === 'awaiting_approval') yes = false;
    run = decided.run;
  }
}

async function nextDecision(greenlight: Greenlight, run: RunView, wishes: Wishes): Promise<Decided | undefined> {
  const { plan, question } = run;
  if (run.status === 'awaiting_approval' && plan && wishes.yes && (wishes.confirm || plan.confirmations.length === 0)) {
    return greenlight.decide({ run: run.id, decision: 'approve', planHash: plan.hash, confirm: wishes.confirm });
  }
  if (!wishes.prompts || !(question || run.status === 'awaiting_approval')) return undefined;
  const { askPerson } = await import('./prompts.ts');
  return askPerson(greenlight, run, wishes);
}

/** The JSON has both the run and the error, so that a script can read either. */
async function refused(greenlight: Greenlight, { code, reason, ...decided }: Decided): Promise<void> {
  if (code === 'pending') {
    say(reason);
    return finish(greenlight, decided.run, {});
  }
  const run = code === 'project_moved' ? await follow(greenlight, decided.run) : decided.run;
  if (code === 'project_moved')
    show([...(run.status === 'awaiting_approval' ? cardLines(run) : []), ...outcomeLines(run)]);
  if (wantsJson) print({ ...run, error: { code, message: reason } }, () => []);
  else say(`${red('Refused:')} ${reason}`);
  process.exitCode = EXIT.failed;
}

async function finish(
  greenlight: Greenlight,
  standing: RunView,
  { out, planOnly, detach, denying }: Wishes,
): Promise<void> {
  let run = standing;
  if (out && run.status === 'completed') {
    const suggestions = run.suggestions.filter((line) => !line.includes('--out'));
    run = { ...run, suggestions, outputs: await greenlight.exportRun({ run: run.id, out }) };
  }
  const ranRecipe = run.endedAt && run.plan?.steps.some(({ tool }) => tool === 'recipe.run');
  const rows = ranRecipe ? await greenlight.getRowResults({ run: run.id }) : undefined;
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
