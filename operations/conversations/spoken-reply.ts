import { count } from '../../domain/words.ts';
import type { PlanView, RunView } from '../schemas.ts';

const MOST_CHARACTERS = 400;

/** This only chooses the reply, and is no safeguard: a spoken request is safe because its run waits for approval. */
export const soundsLikeApproval = (heard: string): boolean =>
  /^(?:(?:yes|yeah|yep|ok|okay|sure|please|i|approved?|confirm(?:ed)?|go|ahead|do|run|it|that|this|the|plan|and|looks|sounds|good)\b[\s,.!]*)+$/i.test(
    heard.slice(0, MOST_CHARACTERS),
  );

export const CANNOT_APPROVE = 'I cannot approve or decide anything by voice. Please use the card.';

/** Spells out a card's abbreviations for speech. */
function sayable(text: string): string {
  const said = text
    .slice(0, MOST_CHARACTERS)
    .toWellFormed()
    .replace(/\(-(?=\d)/g, '(minus ')
    .replace(/\(\+(?=\d)/g, '(plus ')
    .replace(/(?<=\d) s\b/g, ' seconds')
    .replace(/(?<=\d)[×x](?=\d)/g, ' by ')
    .replace(/ \((.*?)\)/g, ', $1')
    .replace(/([?!]), /g, '$1 ')
    .replaceAll('`', '');
  return /[.?!]$/.test(said) ? said : `${said}.`;
}

function costOf({ cost: { low, high }, dollars }: PlanView): string {
  if (high === 0) return 'It is free';
  const credits = `It costs ${low === high ? '' : `from ${low} to `}${count(high, 'credit')}`;
  return dollars.high > 0
    ? `${credits}, at most $${dollars.high.toFixed(2)}`
    : `${credits}, in drafts that cost no money`;
}

/** The summary, step count and cost; or the one question; or why there is neither. */
export function spokenReply({ status, question, plan, failure }: RunView): string {
  if (question) {
    const options = question.options.map(({ label }, index) => `Option ${index + 1}: ${label}`);
    return [question.text, ...options].map(sayable).join(' ');
  }
  if (status === 'not_runnable') return `That cannot be done. ${sayable(plan?.blockers[0] ?? '')}`;
  if (status !== 'awaiting_approval' || !plan)
    return sayable(`The run is ${status}${failure ? `: ${failure.reason}` : ''}`);
  // A question about the project was answered by the rehearsal, so there is nothing to wait for.
  if (plan.steps.every(({ risk }) => risk === 'reads'))
    return plan.steps.map(({ change }) => sayable(change)).join(' ');
  const warned = plan.flags.length > 0 ? ['The card has a warning'] : [];
  const parts = [plan.summary, `That is ${count(plan.steps.length, 'step')}`, costOf(plan), ...warned];
  return `${parts.map(sayable).join(' ')} Nothing runs until you approve the card.`;
}
