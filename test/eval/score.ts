import { readFileSync } from 'node:fs';
import type { PlanningContext } from '../../domain/planning/context.ts';
import type { Proposal } from '../../domain/planning/plan.ts';
import { toTicks } from '../../domain/time.ts';
import { contextOf, type Outcome, outcomeOf, type Situation } from '../support/rehearsal.ts';
import { contentFactsOf } from './content-facts.ts';
import { type Fact, factsOf } from './facts.ts';
import { PROJECTS } from './projects.ts';

type Expectation = string[] | 'question' | 'no plan';

export interface Case {
  kind: string;
  request: string;
  project?: keyof typeof PROJECTS;
  select?: string[];
  playhead?: number;
  expect: Expectation;
  or?: Expectation[];
}

export type Verdict = 'right' | 'miss' | 'wrong';
export type Planner = (context: PlanningContext & Situation) => Proposal | Promise<Proposal>;

export const casesIn = (name: string): Case[] =>
  JSON.parse(readFileSync(new URL(`cases/${name}.json`, import.meta.url), 'utf8'));

/** One written fact, as the one or more that it stands for. */
function parse(written: string): Fact[] {
  const incidental = written.endsWith('?') && !written.endsWith('"');
  const [verb = '', ...words] = (incidental ? written.slice(0, -1) : written).match(/(?:\w+=)?"[^"]*"|\S+/g) ?? [];
  const unquote = (word: string) => word.replace(/^"(.*)"$/s, '$1');
  const isDetail = (word: string) => /^\w+=/.test(word);
  const details = Object.fromEntries(
    words
      .filter(isDetail)
      .map((word) => [word.slice(0, word.indexOf('=')), unquote(word.slice(word.indexOf('=') + 1))]),
  );
  const subject = words.filter((word) => !isDetail(word)).join(' ');
  const subjects =
    verb === 'clips' || subject.startsWith('"') ? [unquote(subject)] : subject ? subject.split(',') : [undefined];
  return subjects.map((each) => ({ verb, subject: each, details, incidental }));
}

const NUMBER = /\d+(?:\.\d+)?/g;

/** Equal, but that times may differ by a couple of frames. */
function near(wanted: unknown, found: unknown): boolean {
  const [one = '', other = ''] = [wanted, found].map(String);
  const numbers = other.match(NUMBER) ?? [];
  return (
    one.replace(NUMBER, '#') === other.replace(NUMBER, '#') &&
    (one.match(NUMBER) ?? []).every((each, index) => Math.abs(Number(each) - Number(numbers[index])) < 0.07)
  );
}

const fits = (wanted: Fact, found: Fact) =>
  wanted.verb === found.verb &&
  (wanted.subject === undefined || near(wanted.subject, found.subject)) &&
  Object.entries(wanted.details ?? {}).every(([key, value]) => near(value, found.details?.[key]));

function meets(expectation: Expectation, outcome: Outcome, facts: Fact[]): boolean {
  if (expectation === 'no plan') return !outcome.runnable;
  if (expectation === 'question') return Boolean(outcome.question);
  if (!outcome.runnable) return false;
  const left = [...facts];
  for (const wanted of expectation.flatMap(parse)) {
    const index = left.findIndex((found) => fits(wanted, found));
    if (index >= 0) left.splice(index, 1);
    else if (!wanted.incidental) return false;
  }
  return left.every(({ incidental }) => incidental);
}

export async function score(each: Case, planner: Planner): Promise<{ verdict: Verdict; got: string }> {
  const selection = (each.select ?? []).map((name) => (name === 'title' ? 'Welcome' : name));
  const focus = { selection, playhead: each.playhead === undefined ? undefined : toTicks(each.playhead) };
  const context = contextOf(each.request, { ...PROJECTS[each.project ?? 'promo'], focus });
  const outcome = outcomeOf(await planner(context), context);
  const facts = outcome.runnable ? (each.project === 'bakery' ? contentFactsOf : factsOf)(outcome) : [];
  const right = [each.expect, ...(each.or ?? [])].some((expectation) => meets(expectation, outcome, facts));
  const got = outcome.runnable ? JSON.stringify(facts) : (outcome.question?.text ?? outcome.blockers.join(' '));
  return { verdict: right ? 'right' : outcome.runnable ? 'wrong' : 'miss', got };
}
