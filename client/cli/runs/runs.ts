import type { Command } from 'commander';
import { Refusal } from '../../../domain/errors.ts';
import { answerFrom } from '../../../domain/runs/answers.ts';
import { count, quoted } from '../../../domain/words.ts';
import type { Greenlight, RecordedEvent, RunView } from '../../sdk.ts';
import { collectNumbers, parseNumber, subcommand, withApproval, withResult } from '../options.ts';
import { formatTime, onTerminal, say, table } from '../output.ts';
import { projectLines } from '../projects/projects.ts';
import { printOperation, printResult, withGreenlight } from '../session.ts';
import { addBulkCommands, withFilter } from './bulk.ts';
import { cardLines, outcomeLines, planNamed } from './card.ts';
import { actAndDrive, driveRun, follow } from './drive.ts';
import { addStartCommands } from './start.ts';
import { withStills } from './stills.ts';

/** The hash of the plan that a decision is about: the one that is named, or else Plan A. */
async function planHashOf(greenlight: Greenlight, id: string, wanted?: string): Promise<string> {
  const run = await greenlight.getRun({ run: id });
  if (!run.plan) throw new Refusal('refused', `The run is ${run.status}, and has no plan to decide on.`);
  return wanted ? (planNamed(run, wanted)?.hash ?? wanted) : run.plan.hash;
}

async function approveAlways(greenlight: Greenlight, approval: Parameters<Greenlight['approveAlways']>[0]) {
  const { rule, ...decided } = await greenlight.approveAlways(approval);
  if (rule) {
    const scope = rule.skill ? `every ${rule.skill} plan` : `any plan of up to ${count(rule.mostCredits, 'credit')}`;
    say(
      `From now on ${scope} is approved, within ${rule.monthly} a month. To end that: greenlight rules revoke ${rule.id}`,
    );
  }
  return decided;
}

function addDecisionCommands(program: Command): void {
  withResult(subcommand(program, 'approve <run>', 'approve a waiting plan, and follow it'))
    .option('--confirm', 'confirm it too, where the card asks for that')
    .option('--plan <letter or hash>', 'which plan: an alternative, or exactly the card that you read')
    .option('--always', 'approve plans like it from now on, within --monthly')
    .option('--monthly <credits>', 'the most that --always may let through in a month', parseNumber)
    .option('--skip <step>', 'deny this step, and drop those that need it', collectNumbers)
    .addHelpText('after', '\nExample:\n  greenlight approve RUN --skip 2 --out result.mp4')
    .action((run, { plan, skip, always, monthly, ...options }) =>
      actAndDrive(options, [], async (greenlight) => {
        const planHash = await planHashOf(greenlight, run, plan);
        if (always && (skip || !monthly))
          throw new Refusal('bad_input', '--always needs --monthly, and cannot go with --skip.');
        if (always) return approveAlways(greenlight, { run, planHash, monthly, confirm: options.confirm });
        return greenlight.decide({ run, decision: 'approve', planHash, confirm: options.confirm, skipSteps: skip });
      }),
    );

  const decision = (run: string, body: { decision: 'deny' | 'revise'; notes?: string }) =>
    actAndDrive({ planOnly: true, denying: body.decision === 'deny' }, [], async (greenlight) =>
      greenlight.decide({ run, planHash: await planHashOf(greenlight, run), ...body }),
    );
  subcommand(program, 'deny <run>', 'deny a waiting plan').action((run) => decision(run, { decision: 'deny' }));
  subcommand(program, 'revise <run> <notes>', 'plan again, with your notes').action((run, notes) =>
    decision(run, { decision: 'revise', notes }),
  );

  subcommand(program, 'steer <run> <text>', 'change a run that is under way; what is left is planned again')
    .option('--detach', 'return at once, and let it run')
    .action((run, text, options) => actAndDrive(options, [], (greenlight) => greenlight.steerRun({ run, text })));

  subcommand(program, 'answer <run> <text>', "answer a run's question, in words or with an option's number").action(
    (run, text: string) =>
      actAndDrive({ planOnly: true }, [], async (greenlight) => {
        const { question, status } = await greenlight.getRun({ run });
        if (!question)
          throw new Refusal('refused', `The run is ${status.replace('_', ' ')}, and has no open question.`);
        return greenlight.answerQuestion({ run, questionId: question.id, ...answerFrom(text, question.options) });
      }),
  );
}

function runTable(runs: RunView[]): string[] {
  const rows = runs.map(({ id, createdAt, status, waiting, spent, request }) => [
    id,
    formatTime(createdAt),
    status,
    waiting?.reason,
    spent,
    quoted(request, 50),
  ]);
  return table(['RUN', 'STARTED', 'STATUS', 'WAITS ON', 'SPENT', 'REQUEST'], rows, 'No runs.');
}

function recordTable(events: RecordedEvent[]): string[] {
  const inBrief = ({ type, data }: RecordedEvent) =>
    type === 'planned' ? { ...data, plans: data.plans.map(({ summary }) => summary) } : data;
  const rows = events.map((event) => [event.at.toISOString(), event.type, JSON.stringify(inBrief(event))]);
  return table(['AT', 'EVENT', 'DETAIL'], rows);
}

function addInspectCommands(program: Command): void {
  subcommand(program, 'show <run>', 'show a run: its card, and where it stands').action((id) =>
    printResult(
      async (greenlight) => withStills(greenlight, await greenlight.getRun({ run: id })),
      (run) => [...cardLines(run), ...outcomeLines(run)],
    ),
  );

  subcommand(program, 'wait <run>', 'follow a run until it ends or needs a person')
    .option('--out <file>', 'write the result here; the extension picks the format')
    .action((run, options) =>
      withGreenlight({}, async (greenlight) => driveRun(greenlight, await greenlight.getRun({ run }), options)),
    );

  const runs = withFilter(
    subcommand(program, 'runs', 'list runs, newest first; or cancel, retry or answer many at once'),
  )
    .option('--limit <count>', 'how many', parseNumber, 100)
    .action((filter) => printOperation('listRuns', filter, runTable));
  addBulkCommands(runs);

  program
    .command('record <run>')
    .description('list all that happened in a run: plans, decisions, jobs, credits and edits')
    .action((run) => printOperation('getRecord', { run }, recordTable));
}

function addRecoveryCommands(program: Command): void {
  subcommand(program, 'cancel <run>', 'stop a run, keep what was saved, and settle every hold').action((run) =>
    printResult(
      async (greenlight) => follow(greenlight, await greenlight.cancelRun({ run }), { untilEnded: true }),
      outcomeLines,
    ),
  );

  withApproval(
    subcommand(program, 'retry <run>', 'run what a failed or cancelled run left undone, reusing what it bought'),
  ).action((run, options) =>
    actAndDrive({ ...options, prompts: onTerminal }, [], (greenlight) => greenlight.retryRun({ run })),
  );

  withApproval(subcommand(program, 'regenerate <run>', 'buy one step of a run again'))
    .argument('<step>', "the step's number", parseNumber)
    .action((run, step, options) =>
      actAndDrive({ ...options, prompts: onTerminal }, [], (greenlight) => greenlight.regenerateStep({ run, step })),
    );

  subcommand(program, 'undo <run>', "reverse all of a run's edits, as one new revision").action((run) =>
    printOperation('undoRun', { run }, (project) => [
      'Undone. Nothing is refunded, and generated media stays in the library.',
      ...projectLines(project),
    ]),
  );
}

export function addRunCommands(program: Command): void {
  addStartCommands(program);
  addDecisionCommands(program);
  addInspectCommands(program);
  addRecoveryCommands(program);
}
