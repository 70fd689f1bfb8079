import type { Remark } from '../planning/context.ts';
import { detectInjection, safeExcerpt } from '../planning/prompt-injection.ts';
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
  /** Null for turns too old to be given to a model in full. */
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
const STATES_A_RULE = /\b(always|never|from now on|in future|going forward|every time|prefer|remember|make sure)\b/i;

/** What the user decided in a turn, in their own words. */
function decidedIn({ number, request, status, remarks }: Turn): { text: string; line: string }[] {
  return [
    STATES_A_RULE.test(request) && `said: ${request}`,
    ...remarks.map((remark) =>
      remark.kind === 'answer'
        ? `asked "${remark.question.text}", answered: ${remark.text}`
        : `on "${request.slice(0, 80)}", noted: ${remark.text}`,
    ),
    status === 'denied' && `denied the plan for: ${request}`,
  ]
    .flatMap((text) => (text ? safeExcerpt(text, 300) : []))
    .map((text) => ({ text, line: `Turn ${number}, ${text}` }));
}

export const decisionsIn = (turn: Turn): string[] => decidedIn(turn).map(({ line }) => line);

function describeTurn(turn: Turn) {
  const { number, request, status, summary, steps, made, remarks } = turn;
  const small = steps && tokensIn(steps) <= 600 && !detectInjection(JSON.stringify(steps));
  return {
    turn: number,
    request: safeExcerpt(request, 1000),
    status,
    plan: summary ? safeExcerpt(summary, 300) : undefined,
    steps: small ? steps : undefined,
    made: made.length ? made.slice(0, 20) : undefined,
    remarks: remarks.length ? remarks.map(({ text }) => safeExcerpt(text, 300)) : undefined,
  };
}

/** The longest prefix of a list that fits a budget of tokens. */
function takeWithin<T>(items: T[], tokens: number): T[] {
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

/** Splits turns into the recent ones that fit the budget in full, and the older ones. Both are newest first. */
function split(turns: Turn[], { compactedThrough = 0, handoff = null, summary }: Past) {
  const live = turns.filter(({ setAside }) => !setAside).toReversed();
  const uncompacted = live.filter(({ number }) => number > Math.max(compactedThrough, summary?.through ?? 0));
  const room = CONTEXT_TOKENS - DECISION_TOKENS - tokensIn([handoff, summary?.text]);
  const recent = takeWithin(uncompacted.slice(0, 200).map(describeTurn), room);
  return { recent, older: live.slice(recent.length), overflows: recent.length < uncompacted.length };
}

/**
 * The compacted turns that no summary covers yet, oldest first. When the context is full, the older half of its recent
 * turns is added, so that the next summary is many turns away.
 */
export function toSummarise(turns: Turn[], past: Past) {
  const { recent, older, overflows } = split(turns, past);
  const givenUp = overflows ? recent.slice(Math.ceil(recent.length / 2)) : [];
  const unsummarised = older.filter(({ number }) => number > (past.summary?.through ?? 0)).map(describeTurn);
  return takeWithin([...givenUp, ...unsummarised], READING_TOKENS).toReversed();
}

/**
 * A conversation for a planner's prompt: the latest turns in full, and for the rest their decisions and any summary. It
 * fits its budget however long it grows. If even the decisions overflow, rules are kept first and then the newest.
 */
export function contextOf(turns: Turn[], past: Past = {}) {
  const { recent, older } = split(turns, past);
  const isRule = ({ text }: { text: string }) => Number(STATES_A_RULE.test(text));
  const ranked = older.flatMap(decidedIn).toSorted((a, b) => isRule(b) - isRule(a));
  const lineByText = new Map<string, string>();
  for (const { text, line } of ranked) if (!lineByText.has(text)) lineByText.set(text, line);
  const kept = new Set(takeWithin([...lineByText.values()], DECISION_TOKENS - 100));
  const decisions = older
    .toReversed()
    .flatMap(decisionsIn)
    .filter((line) => kept.has(line));

  const forPrompt = {
    handoff: past.handoff ?? undefined,
    summary: past.summary?.text,
    earlierDecisions: decisions,
    recentTurns: recent.toReversed(),
  };
  return { forPrompt, gauge: { tokens: tokensIn(forPrompt), limit: CONTEXT_TOKENS, compactedTurns: older.length } };
}
