import { ChevronRight } from 'lucide-react';
import { count } from '../../domain/words.ts';
import type { Step } from '../data/types.ts';
import { duration, humanize, keepUnitsTogether, timecode } from '../ui/format.ts';
import { Status, Tag } from '../ui/status.tsx';

/** A step's range, model, size and account, except those that its description already has. */
function detailsOf({ range, purchase, post, change }: Step): string {
  return [
    range && `${timecode(range.start)}–${timecode(range.end)}`,
    purchase?.model,
    purchase?.seconds && duration(purchase.seconds),
    purchase?.width && `${purchase.width}×${purchase.height}`,
    post && `${post.account}, ${post.visibility}`,
  ]
    .filter((each) => each && !change.includes(each))
    .map((each) => ` · ${each}`)
    .join('');
}

function priceOf({ cost: { low, high }, spent }: Step, proposed?: boolean): string {
  if (!proposed) return spent ? count(spent, 'credit') : '';
  return high === 0 ? '' : `${low === high ? '' : `${low}–`}${count(high, 'credit')}`;
}

function StepDetails({ step, dropped }: { step: Step; dropped: boolean }) {
  const { tool, risk, chained, purchase, post, why, words } = step;
  return (
    <>
      {post && <blockquote>{[post.text, post.description].filter(Boolean).join('\n')}</blockquote>}
      <details className="small">
        <summary className="row" title="Why this step">
          <ChevronRight />
          <span>
            <code>{tool}</code>
            {detailsOf(step)}
          </span>
          {(risk === 'removes' || risk === 'publishes') && <Tag tone="warn" text={humanize(risk)} />}
          {purchase?.draft && <span className="tag">Draft</span>}
          {(dropped || chained) && (
            <span className="tag">{dropped ? 'Needs an unticked step' : 'Waits on a generation'}</span>
          )}
        </summary>
        <p>{why}</p>
        {words && (
          <p>
            From <q>{words}</q>
          </p>
        )}
      </details>
    </>
  );
}

export const isInspection = ({ tool }: Step) => tool.startsWith('inspect.');

interface StepsProps {
  steps: Step[];
  /** Shows prices and reasons for approval, in place of each step's status. */
  proposed?: boolean;
  /** Shows the running step as paused. */
  paused?: boolean;
  skipped?: number[];
  /** The steps that cannot run without a skipped one. */
  dropped?: number[];
  onToggle?(step: number): void;
}

export const Steps = ({ steps, proposed, paused, skipped = [], dropped = [], onToggle }: StepsProps) => (
  <ol className="steps" aria-label="Steps" data-plain={proposed && !onToggle}>
    {steps.map((step) => (
      <li key={step.number} data-skipped={skipped.includes(step.number) || dropped.includes(step.number)}>
        {onToggle ? (
          <input
            type="checkbox"
            aria-label={`Run step ${step.number}`}
            checked={!skipped.includes(step.number) && !dropped.includes(step.number)}
            disabled={dropped.includes(step.number)}
            onChange={() => onToggle(step.number)}
          />
        ) : (
          !proposed && <Status status={paused && step.status === 'running' ? 'paused' : step.status} iconOnly />
        )}
        <span className="step-change">{isInspection(step) ? 'Look it up' : keepUnitsTogether(step.change)}</span>
        <small className="numeric">{priceOf(step, proposed)}</small>
        {proposed && <StepDetails step={step} dropped={dropped.includes(step.number)} />}
      </li>
    ))}
  </ol>
);
