import type { Remark } from '../planning/context.ts';
import { shown, suspicionOf } from '../planning/hidden-instructions.ts';
import type { RunStatus } from '../runs/run.ts';
import { tokensIn } from '../words.ts';

/** What one conversation may take of a model's context, and how much of that is kept for compacted turns. */
export const CONTEXT_TOKENS = 8000;
const DECISION_TOKENS = 3000;
export const SUMMARY_TOKENS = 1000;
/** The most that is read to write one summary. */
const READING_TOKENS = 24_000;

export interface Turn {
  number: number;
  run: string;
  request: string;
  status: RunStatus;
  remarks: Remark[];
  summary: string | null;
  /** Left out for turns too old to be told in full. */
  steps: { tool: string; input: unknown }[] | null;
  /** Asset ids of what it generated. */
  made: string[];
  setAside: boolean;
}

export interface Handoff {
  goal: string;
  decisions: string[];
  left: string[];
}

/** A model's account of the turns from the first to `through`. */
export interface Summary {
  through: number;
  text: string;
}

/** A request that lays down a rule, and so outlives its turn. */
const LASTING = /\b(always|never|from now on|in future|going forward|every time|prefer|remember|make sure)\b/i;

/** What a person settled in a turn, in their own words. */
export function decisionsIn({ number, request, status, remarks }: Turn): string[] {
  return [
    LASTING.test(request) && `said: ${request}`,
    ...remarks.map((remark) =>
      remark.kind === 'answer'
        ? `asked "${remark.question.text}", answered: ${remark.text}`
        : `on "${request.slice(0, 80)}", noted: ${remark.text}`,
    ),
    status === 'denied' && `denied the plan for: ${request}`,
  ].flatMap((line) => (line ? `Turn ${number}, ${shown(line, 300)}` : []));
}

function retell(turn: Turn) {
  const { number, request, status, summary, steps, made, remarks } = turn;
  const small = steps && tokensIn(steps) <= 600 && !suspicionOf(JSON.stringify(steps));
  return {
    turn: number,
    request: shown(request, 1000),
    status,
    plan: summary ? shown(summary, 300) : undefined,
    steps: small ? steps : undefined,
    made: made.length ? made.slice(0, 20) : undefined,
    remarks: remarks.length ? remarks.map(({ text }) => shown(text, 300)) : undefined,
  };
}

/** The longest run from the start of a list that fits a budget. */
function fitting<T>(items: T[], tokens: number): T[] {
  let left = tokens;
  const over = items.findIndex((item) => {
    left -= tokensIn(item) + 1;
    return left < 0;
  });
  return over < 0 ? items : items.slice(0, over);
}

/** What a conversation has besides its turns. */
export interface Past {
  compactedThrough?: number;
  handoff?: Handoff | null;
  summary?: Summary;
}

/** Both newest first. */
function split(turns: Turn[], { compactedThrough = 0, handoff = null, summary }: Past) {
  const live = turns.filter(({ setAside }) => !setAside).toReversed();
  const uncompacted = live.filter(({ number }) => number > Math.max(compactedThrough, summary?.through ?? 0));
  const room = CONTEXT_TOKENS - DECISION_TOKENS - tokensIn([handoff, summary?.text]);
  const recent = fitting(uncompacted.slice(0, 200).map(retell), room);
  return { recent, older: live.slice(recent.length), overflows: recent.length < uncompacted.length };
}

/**
 * The compacted turns that no summary tells of yet, oldest first. A full context gives up half of its turns too, so
 * that the next summary is many turns away.
 */
export function toSummarise(turns: Turn[], past: Past) {
  const { recent, older, overflows } = split(turns, past);
  const givenUp = overflows ? recent.slice(Math.ceil(recent.length / 2)) : [];
  const untold = older.filter(({ number }) => number > (past.summary?.through ?? 0)).map(retell);
  return fitting([...givenUp, ...untold], READING_TOKENS).toReversed();
}

/**
 * A conversation as a planner is told it: the latest turns in full, and of the rest what was decided and any summary.
 * It fits its budget however long it grows. If even the decisions overflow, rules are kept first and then the newest.
 */
export function contextOf(turns: Turn[], past: Past = {}) {
  const { recent, older } = split(turns, past);
  const ranked = older.flatMap(decisionsIn).toSorted((a, b) => Number(LASTING.test(b)) - Number(LASTING.test(a)));
  const said = new Set<string>();
  const kept = new Set(
    fitting(
      ranked.filter((line) => said.size < said.add(line.replace(/^Turn \d+/, '')).size),
      DECISION_TOKENS - 100,
    ),
  );
  const decisions = older
    .toReversed()
    .flatMap(decisionsIn)
    .filter((line) => kept.has(line));

  const told = {
    handoff: past.handoff ?? undefined,
    summary: past.summary?.text,
    earlierDecisions: decisions,
    recentTurns: recent.toReversed(),
  };
  return { told, gauge: { tokens: tokensIn(told), limit: CONTEXT_TOKENS, compactedTurns: older.length } };
}
