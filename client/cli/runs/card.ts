import { obstaclesTo } from '../../../domain/purchases/funds.ts';
import { aftermathOf } from '../../../domain/runs/failure.ts';
import { count, failoverInWords, quoted } from '../../../domain/words.ts';
import type { PlanView, ResultOf, RunView } from '../../sdk.ts';
import { bold, dim, formatTime, green, red, rounded, table, yellow } from '../output.ts';

type StepView = PlanView['steps'][number];

const MARKS: Record<StepView['status'], string> = {
  pending: ' ',
  running: yellow('…'),
  done: green('✓'),
  failed: red('✗'),
  skipped: dim('–'),
  dropped: dim('–'),
  stopped: dim('–'),
  not_run: dim('–'),
};
const RISKS: Record<string, string> = { removes: 'removes footage', publishes: 'publishes' };

const section = (heading: string, lines: string[]) => lines.map((line) => `  ${heading} ${line}`);

function creditRange({ low, expected, high }: PlanView['cost']): string {
  return low === high ? count(high, 'credit') : `${low} to ${count(high, 'credit')}, ${expected} expected`;
}

function costLine({ cost, dollars }: PlanView): string {
  if (cost.high === 0) return 'free';
  if (dollars.high === 0) return `${creditRange(cost)} (drafts: no money is spent)`;
  const [low, high] = [dollars.low, dollars.high].map((amount) => `$${amount.toFixed(2)}`);
  return `${creditRange(cost)} (${low === high ? high : `${low} to ${high}`})`;
}

function stepLines({ number, status, tool, change, range, cost, risk, chained, why, words }: StepView): string[] {
  const facts = [
    tool,
    range && `${rounded(range.start)}–${rounded(range.end)} s`,
    cost.high > 0 && creditRange(cost),
    chained && 'chained: waits on a generation',
    /^(skipped|dropped|stopped|not_run)$/.test(status) && status.replace('_', ' '),
  ];
  const source = [words && `from ${quoted(words)}`, why].filter(Boolean).join(' · ');
  return [
    `${MARKS[status]} ${number}. ${risk === 'reads' ? 'Answer the question' : change}`,
    `     ${dim(facts.filter(Boolean).join(' · '))}${RISKS[risk] ? ` ${yellow(`· ${RISKS[risk]}`)}` : ''}`,
    ...(source ? [`     ${dim(source)}`] : []),
  ];
}

function planLines(plan: PlanView, labelled: boolean, { funds }: RunView): string[] {
  const obstacles = funds ? obstaclesTo(plan.cost.high, funds).map(({ text }) => text) : [];
  const planner = plan.planner === 'offline' ? 'offline planner' : 'model';
  return [
    '',
    `${bold(`${labelled ? plan.label : 'Plan'}:`)} ${plan.summary} ${dim(`[${planner}, ${plan.hash.slice(0, 8)}]`)}`,
    ...plan.steps.flatMap(stepLines),
    `  ${bold('Cost:')} ${costLine(plan)}`,
    ...section(
      'Still:',
      plan.stills.flatMap(({ row, path }) => (path ? `${quoted(row)} ${path}` : [])),
    ),
    ...section(dim('Note:'), plan.notes),
    ...section(yellow('Warning:'), [...plan.flags, ...obstacles]),
    ...section(yellow('Confirm:'), plan.confirmations),
    ...section(red('Blocked:'), plan.blockers),
  ];
}

const heading = (run: RunView) => `${bold(run.id)} ${dim(`on project ${quoted(run.project)}`)}`;

export const plansOf = ({ plan, alternatives }: RunView): PlanView[] => (plan ? [plan, ...alternatives] : []);

/** The approval card: the plan and its alternatives. */
export function cardLines(run: RunView): string[] {
  const plans = plansOf(run);
  return [heading(run), ...plans.flatMap((plan) => planLines(plan, plans.length > 1, run)), ''];
}

function failureLines({ failure, plan, spent }: RunView): string[] {
  if (!failure) return [];
  const done = plan?.steps.filter(({ status }) => status === 'done').map(({ number }) => number) ?? [];
  const where = failure.step ? ` at step ${failure.step} of ${failure.of} (${failure.tool})` : '';
  return [
    `${red(`Failed${where}:`)} ${failure.reason}`,
    `${aftermathOf(failure.tool)} Steps completed: ${done.join(', ') || 'none'}. Spent: ${count(spent, 'credit')}.`.trimStart(),
    ...failure.fixes.map((fix) => `  - ${fix}`),
  ];
}

function statusLine(run: RunView): string {
  const spent = `${count(run.spent, 'credit')} spent`;
  const took = `${rounded((Date.parse(run.endedAt ?? '') - Date.parse(run.createdAt)) / 1000)} s`;
  if (run.status === 'completed') {
    const done = run.plan?.steps.filter(({ status }) => status === 'done').length ?? 0;
    return `${green('Completed')} in ${took}: ${count(done, 'step')}, ${spent}.`;
  }
  const status = run.status.replace('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
  if (run.waiting) return `${yellow(status)} since ${formatTime(run.waiting.since)}. ${run.waiting.action}`;
  return run.endedAt
    ? `${status}: ${spent}.`
    : `${status}: ${run.progress ? `${run.progress}; ` : ''}${spent}, ${run.budgetLeft} left.`;
}

export const questionLines = ({ question }: RunView): string[] =>
  question ? [bold(question.text), ...question.options.map(({ label }, index) => `  ${index + 1}. ${label}`)] : [];

/** A file in storage is named by its hash, which does not say which of a run's files it is. */
const isStoredName = (path: string) => /[0-9a-f]{64}\./.test(path);

/** A run's status, and what it produced. */
export function outcomeLines(run: RunView): string[] {
  if (run.status === 'not_runnable')
    return [
      `${red('Not runnable:')} ${[...(run.plan?.blockers ?? []), ...(run.plan?.notes ?? [])].join(' ')}`,
      ...section(yellow('Warning:'), run.plan?.flags ?? []),
    ];
  const { answers, revisions, projects, outputs, suggestions } = run;
  const saved = revisions.map((revision) => `revision ${revision} of ${quoted(run.project)}`);
  const files = outputs.map(({ path, name }) => (isStoredName(path) ? `${path} ${dim(`(${name})`)}` : path));
  const posts = run.posts.map(({ platform, state, link }) => `${platform}, ${state}${link ? `: ${link}` : ''}`);
  return [
    ...answers,
    ...questionLines(run),
    ...(run.failure ? failureLines(run) : [statusLine(run)]),
    ...run.failovers.map((each) => `  Step ${each.step}: ${failoverInWords(each)}`),
    ...section('Saved:', saved),
    ...section('Project:', projects),
    ...section('File:', files),
    ...section('Post:', posts),
    ...section(dim('Next:'), suggestions.map(dim)),
  ];
}

export function rowTable(rows: ResultOf<'getRowResults'>): string[] {
  const cells = rows.map((row) => [
    row.label,
    row.status,
    row.spent,
    row.run,
    row.problem ?? row.files[0]?.address ?? row.path ?? row.project,
  ]);
  return table(['ROW', 'STATUS', 'SPENT', 'RUN', 'RESULT'], cells, 'The run has no rows.');
}

/** One of a card's plans, by its letter, its label or the start of its hash. */
export const planNamed = (run: RunView, wanted: string): PlanView | undefined =>
  plansOf(run).find(
    ({ label, hash }, index) =>
      [label, String.fromCharCode(65 + index)].some((name) => name.toLowerCase() === wanted.toLowerCase()) ||
      (wanted.length >= 8 && hash.startsWith(wanted)),
  );
