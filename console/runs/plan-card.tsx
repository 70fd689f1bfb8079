import { obstaclesTo } from '../../domain/purchases/funds.ts';
import { count } from '../../domain/words.ts';
import { useApi } from '../data/queries.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import type { Plan, Run } from '../data/types.ts';
import { Remedy } from '../spend/remedy.tsx';
import { dollars, keepUnitsTogether, number } from '../ui/format.ts';
import { Notice, NoticeList } from '../ui/notice.tsx';
import { SegmentedControl } from '../ui/segmented-control.tsx';
import { BeforeAfter } from './before-after.tsx';
import { Decision } from './decision.tsx';
import { Steps } from './steps.tsx';
import { Stills } from './stills.tsx';
import { useUnticked } from './use-unticked.ts';

function Cost({ plan: { cost, dollars: money } }: { plan: Plan }) {
  const ranged = cost.low !== cost.high;
  const inDollars = ranged ? `${dollars(money.low)} to ${dollars(money.high)}` : dollars(money.high);
  return (
    <p className="cost">
      <strong>{cost.high === 0 ? 'Free' : `${ranged ? 'About ' : ''}${count(cost.expected, 'credit')}`}</strong>
      {ranged && <small>{`${number(cost.low)} at least, ${number(cost.high)} at most`}</small>}
      {cost.high > 0 && <small>{money.high > 0 ? inDollars : 'Drafts, so no real money'}</small>}
    </p>
  );
}

const editsTimeline = ({ steps }: Plan) => steps.some(({ risk }) => risk === 'edits' || risk === 'removes');

function PlanDetails({ run, plan }: { run: Run; plan: Plan }) {
  const [skipped, toggle] = useUnticked(run.id, plan);
  const someSkipped = skipped.length > 0;
  const preview = useApi(
    'previewPlan',
    { run: run.id, planHash: plan.hash, skipSteps: skipped },
    { immutable: true, keepPrevious: true, enabled: someSkipped || editsTimeline(plan) },
  );
  // What approving would run, with the steps as they are ticked.
  const {
    summary,
    steps: kept,
    cost,
    dollars: money,
    confirmations,
    dropped,
  } = (someSkipped && preview.data) || { ...plan, dropped: [] };
  const left = { ...plan, cost, dollars: money, confirmations };
  const steps = plan.steps.map((step) => kept.find(({ number }) => number === step.number) ?? step);
  const isRepricing = someSkipped && (preview.isPlaceholderData || preview.isPending);
  const isEmpty = skipped.length + dropped.length === plan.steps.length;
  return (
    <>
      {plan.summary !== plan.steps[0]?.change && (
        <p className="plan-summary">
          {isEmpty && someSkipped ? 'No step is left to run.' : keepUnitsTogether(summary)}
        </p>
      )}
      {editsTimeline(plan) && <BeforeAfter preview={preview} />}
      <Stills run={run.id} plan={plan} />
      <Steps steps={steps} proposed skipped={skipped} dropped={dropped} onToggle={toggle} />
      {someSkipped && preview.error && (
        <Notice tone="info">
          Steps that depend on an unticked one are dropped too. The figures are for the whole plan.
        </Notice>
      )}
      <NoticeList tone="bad" lines={plan.blockers} />
      <NoticeList tone="warn" lines={plan.flags} />
      <NoticeList tone="info" lines={plan.notes} />
      <Cost plan={left} />
      {run.funds &&
        obstaclesTo(cost.high, run.funds).map(({ code, text }) => (
          <Notice key={code} tone="warn" actions={<Remedy code={code} />}>
            {text}
          </Notice>
        ))}
      <Decision run={run.id} plan={left} skipped={skipped} blocked={isRepricing || isEmpty} />
    </>
  );
}

/** The details are keyed by the plan's hash, so a plan that changes has to be confirmed again. */
export function PlanCard({ run, first }: { run: Run; first: Plan }) {
  const plans = [first, ...run.alternatives];
  const [chosen, choose] = useSessionStorage(`alternative ${run.id}`, first.hash);
  const plan = plans.find(({ hash }) => hash === chosen) ?? first;
  return (
    <section className="card plan stack" aria-label="Plan">
      <div className="space-between">
        {plans.length > 1 ? (
          <SegmentedControl
            name="Alternatives"
            options={Object.fromEntries(plans.map(({ hash, label }) => [hash, label]))}
            value={plan.hash}
            onChange={choose}
          />
        ) : (
          <strong className="small">Plan</strong>
        )}
        <small title={plan.hash}>
          {plan.planner === 'offline' ? 'Offline planner' : 'Planned by a model'} · <code>{plan.hash.slice(0, 7)}</code>
        </small>
      </div>
      <PlanDetails key={plan.hash} run={run} plan={plan} />
    </section>
  );
}
