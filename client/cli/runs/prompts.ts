import { confirm, isCancel, select, text } from '@clack/prompts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { plansOf } from './card.ts';

/** What `--yes` and `--confirm` have already answered. */
type Consent = { yes?: boolean; confirm?: boolean };

const OWN_WORDS = 0;

async function ask<T>(prompt: Promise<T | symbol>): Promise<T | undefined> {
  const reply = await prompt;
  return isCancel(reply) ? undefined : (reply as T);
}

const askText = (message: string) =>
  ask<string>(text({ message, validate: (typed) => (typed?.trim() ? undefined : 'Type something.') }));

/** Resolves to undefined if the person leaves it for later. */
export function askPerson(greenlight: Greenlight, run: RunView, consent: Consent) {
  return run.question ? askQuestion(greenlight, run, run.question) : askDecision(greenlight, run, consent);
}

async function askQuestion(greenlight: Greenlight, run: RunView, question: NonNullable<RunView['question']>) {
  const options = question.options.map(({ label }, index) => ({ label, value: index + 1 }));
  const option = options.length
    ? await ask<number>(
        select({ message: question.text, options: [...options, { label: 'Something else', value: OWN_WORDS }] }),
      )
    : OWN_WORDS;
  const answer =
    option === OWN_WORDS ? { text: await askText(options.length ? 'In your own words' : question.text) } : { option };
  if (!answer.text && !answer.option) return undefined;
  return greenlight.answerQuestion({ run: run.id, questionId: question.id, ...answer });
}

async function askDecision(greenlight: Greenlight, run: RunView, consent: Consent) {
  const plans = plansOf(run);
  const [first] = plans;
  const options = [
    ...plans.map(({ label, hash }) => ({ label: plans.length > 1 ? `Approve ${label}` : 'Approve', value: hash })),
    { label: 'Revise it with notes', value: 'revise' },
    { label: 'Deny', value: 'deny' },
    { label: 'Decide later', value: 'later' },
  ];
  const choice = consent.yes ? first?.hash : await ask<string>(select({ message: 'Run this plan?', options }));
  const about = { run: run.id, planHash: first?.hash ?? '' };
  if (choice === 'deny') return greenlight.decide({ ...about, decision: 'deny' });
  if (choice === 'revise') {
    const notes = await askText('What should change?');
    return notes ? greenlight.decide({ ...about, decision: 'revise', notes }) : undefined;
  }

  const plan = plans.find(({ hash }) => hash === choice);
  if (!plan) return undefined;
  const needsConfirming = plan.confirmations.length > 0;
  const message = `${plan.confirmations.join(' ')} Are you sure?`;
  if (needsConfirming && !consent.confirm && !(await ask(confirm({ message, initialValue: false })))) return undefined;
  return greenlight.decide({ run: run.id, decision: 'approve', planHash: plan.hash, confirm: needsConfirming });
}
