import { type Command, Option } from 'commander';
import { count } from '../../../domain/words.ts';
import type { ResultOf } from '../../sdk.ts';
import { parseNumber, subcommand } from '../options.ts';
import { bold, formatTime, table, yellow } from '../output.ts';
import { actAndDrive } from '../runs/drive.ts';
import { printOperation, printResult } from '../session.ts';
import { valuesFrom, withValues } from './recipes.ts';

type ScheduleView = ResultOf<'createSchedule'>;

const timingOf = ({ timing }: ScheduleView) =>
  `${timing.cron ?? `every ${timing.every}`} (${timing.timeZone ?? 'UTC'})`;
const nextTimesOf = ({ nextTimes, timing }: ScheduleView) =>
  nextTimes.map((time) => formatTime(time, timing.timeZone ?? 'UTC'));
const runsOf = ({ runs, timing }: ScheduleView) => `${runs}${timing.count ? ` of ${timing.count}` : ''}`;

function scheduleLines(schedule: ScheduleView): string[] {
  const { id, recipe, version, state, budget, monthly, monthlyUsed, spentThisMonth, nextTimes, pins, warnings } =
    schedule;
  const { until, timeZone = 'UTC' } = schedule.timing;
  const byHand =
    spentThisMonth > monthlyUsed ? ` With the runs that a person approved, it has spent ${spentThisMonth}.` : '';
  const pinned = [
    ...Object.entries(pins.recipes).map(([name, at]) => `"${name}" version ${at}`),
    ...Object.entries(pins.templates).map(([name, at]) => `template "${name}" ${at ? `version ${at}` : 'as shipped'}`),
    ...pins.models,
  ];
  return [
    `${bold(id)} is ${state}: "${recipe}" version ${version}, ${timingOf(schedule)}`,
    `Runs: ${runsOf(schedule)}. Up to ${count(budget, 'credit')} a run; ${monthlyUsed} of ${monthly} used this month.${byHand}`,
    ...(until ? [`Ends: ${formatTime(until, timeZone)}`] : []),
    ...(schedule.feed
      ? [
          `Reads ${schedule.feed} each time, and makes ${schedule.each === 'all' ? 'every new or changed row' : 'its next row'}.`,
        ]
      : []),
    ...(schedule.out ? [`Delivers to ${schedule.out}`] : []),
    ...(pinned.length ? [`Pinned: ${pinned.join(', ')}`] : []),
    ...(nextTimes.length ? [`Next: ${nextTimesOf(schedule).join(', ')}`] : []),
    ...warnings.map((warning) => `${yellow('Warning:')} ${warning}`),
  ];
}

function historyLines(schedule: ResultOf<'getSchedule'>): string[] {
  const { occurrences } = schedule;
  const rows = occurrences.map(({ at, row, status, spent, run }) => [
    at && formatTime(at, schedule.timing.timeZone ?? 'UTC'),
    row,
    status,
    spent,
    run,
  ]);
  return [...scheduleLines(schedule), ...table(['AT', 'ROW', 'STATUS', 'SPENT', 'RUN'], rows, 'No runs yet.')];
}

function scheduleTable(all: ScheduleView[]): string[] {
  const rows = all.map((each) => [
    ...[each.id, each.recipe, each.state, timingOf(each), nextTimesOf(each)[0] ?? '', runsOf(each)],
    ...[`${each.spentThisMonth} of ${each.monthly}`, each.warnings.join(' ')],
  ]);
  return table(['SCHEDULE', 'RECIPE', 'STATE', 'WHEN', 'NEXT', 'RUNS', 'THIS MONTH', ''], rows, 'No schedules.');
}

const creditsOption = (flag: string, description: string, required: boolean) =>
  new Option(`${flag} <credits>`, description).argParser(parseNumber).makeOptionMandatory(required);

const withTerms = (command: Command, required: boolean) =>
  withValues(command)
    .addOption(
      new Option('--each <what>', 'make the next unused row each time, or all that are new or changed').choices([
        'row',
        'all',
      ]),
    )
    .option(
      '--out <pattern>',
      'deliver files to a folder or a bucket, such as "ads/{id}.mp4" or "s3://bucket/ads/{id}.mp4"',
    )
    .option('--batch <name>', 'with --each all: under a new name, every row is made and bought afresh')
    .option('--cron <cron>', 'five fields, such as "0 9 * * 1-5"')
    .option('--every <interval>', 'such as 30s, 15m, 6h or 1d')
    .option('--time-zone <zone>', "such as Europe/London; the workspace's by default")
    .option('--count <runs>', 'stop after this many runs', parseNumber)
    .option('--until <time>', 'stop at this time, such as 2027-03-01T00:00:00Z')
    .addOption(creditsOption('--budget', 'the most that one run may spend unasked', required))
    .addOption(creditsOption('--monthly', 'the most that its runs may spend unasked in a month', required))
    .option('--confirm', 'confirm a budget that reaches a confirmation line');

/** A date alone means its start in UTC. */
const instant = (text: string) => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text);

export function addScheduleCommands(program: Command): void {
  const schedules = subcommand(program, 'schedule', 'run a recipe on a cron or an interval, inside a budget');

  withTerms(subcommand(schedules, 'create <recipe>', 'create a schedule, and approve its budget'), true)
    .addHelpText(
      'after',
      '\nExample:\n  greenlight schedule create promo --cron "0 6 * * *" --time-zone Europe/Paris --rows month.csv --budget 80 --monthly 2500',
    )
    .action((recipe, { set, rows, ref, version, until, ...terms }) =>
      printResult(
        async (greenlight) =>
          greenlight.createSchedule({
            recipe,
            ...terms,
            until: until && instant(until),
            ...(await valuesFrom(greenlight, recipe, { set, rows, ref, version })),
          }),
        scheduleLines,
        { startsWork: true },
      ),
    );

  withTerms(subcommand(schedules, 'update <schedule>', 'change its timing, budget, version, slots or rows'), false)
    .option('--repin', 'approve the newest version of each recipe, and the default models, as they are now')
    .addOption(new Option('--no-end', 'take away its --until and its --count').conflicts(['until', 'count']))
    .action((schedule, { set, rows, ref, version, until, end, ...terms }) =>
      printResult(async (greenlight) => {
        const old = await greenlight.getSchedule({ schedule });
        const wanted = version ?? (terms.repin ? undefined : old.version);
        const values = await valuesFrom(greenlight, old.recipe, { set, rows, ref, version: wanted });
        const ending = end ? { until: until && instant(until) } : { until: null, count: null };
        return greenlight.updateSchedule({ schedule, ...terms, ...ending, ...values });
      }, scheduleLines),
    );

  subcommand(schedules, 'list', 'list schedules, with their next times and spend').action(() =>
    printOperation('listSchedules', {}, scheduleTable),
  );

  subcommand(schedules, 'show <schedule>', 'show its runs, and the rows still to come').action((schedule) =>
    printOperation('getSchedule', { schedule }, historyLines),
  );

  for (const [name, description] of Object.entries({
    pause: 'make no runs until resumed',
    resume: 'go on from the next occurrence',
  })) {
    subcommand(schedules, `${name} <schedule>`, description).action((schedule) =>
      printOperation('pauseSchedule', { schedule, paused: name === 'pause' }, scheduleLines),
    );
  }

  subcommand(schedules, 'trigger <schedule>', 'make one more run now, and follow it')
    .option('--detach', 'return at once, and let it run')
    .action((schedule, options) => actAndDrive(options, [], (greenlight) => greenlight.triggerSchedule({ schedule })));

  subcommand(schedules, 'backfill <schedule>', 'make the runs for past occurrences that have none')
    .requiredOption('--from <time>', 'such as 2027-01-01, or 2027-01-01T09:00:00+01:00', instant)
    .option('--to <time>', 'now by default', instant)
    .action((schedule, range) =>
      printOperation('backfillSchedule', { schedule, ...range }, ({ started, alreadyRun, stopped }) => [
        `Started ${started.length}; ${alreadyRun} had already run. ${stopped ?? ''}`.trim(),
        ...started,
      ]),
    );

  subcommand(schedules, 'delete <schedule>', 'delete it, keeping its runs').action((schedule) =>
    printOperation('deleteSchedule', { schedule }, ({ id }) => [`Deleted ${id}.`]),
  );
}
