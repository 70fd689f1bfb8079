import { Stethoscope } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { OutputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { inConsoleWords } from '../data/wording.ts';
import { DialogButton } from '../ui/dialog.tsx';
import { CloseDialogContext, Form } from '../ui/form.tsx';
import { humanize, joinFacts } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';

type Checked = OutputOf<'checkProvider'>;
type Findings = Checked['findings'];

const FindingList = ({ name, findings }: { name: string; findings: Findings }) => (
  <ul className="list findings" aria-label={name}>
    {findings.map(({ about, model, verdict, detail }) => (
      <li key={`${about} ${model} ${detail}`}>
        <Status status={verdict} iconOnly />
        <div>
          <p>{inConsoleWords(detail)}</p>
          <small>{joinFacts(humanize(about), model)}</small>
        </div>
      </li>
    ))}
  </ul>
);

function TrialJob({ model, credits }: NonNullable<Checked['cheapest']>) {
  const [trial, setTrial] = useState<OutputOf<'buyTrialJob'>>();
  if (trial)
    return (
      <div>
        <FindingList name="The trial job" findings={trial.findings} />
        <Link href={runPath(trial.run)}>See the trial’s run</Link>
      </div>
    );
  return (
    <div className="card">
      <CloseDialogContext value={undefined}>
        <Form
          submit={`Buy one for ${count(credits, 'credit')}`}
          action={async () => setTrial(await write('buyTrialJob', { model, budget: credits }))}
        >
          <p>
            A trial job from {model} tests a real purchase. Its reply is dropped on purpose, to see that the job is
            found without it.
          </p>
        </Form>
      </CloseDialogContext>
    </div>
  );
}

function Outcome({ findings, cheapest }: Checked) {
  const [wrong = [], unknown = [], ok = []] = ['wrong', 'unknown', 'ok'].map((wanted) =>
    findings.filter(({ verdict }) => verdict === wanted),
  );
  return (
    <div className="stack">
      {wrong.length > 0 ? (
        <Notice tone="warn">{count(wrong.length, 'check')} failed.</Notice>
      ) : (
        <Notice tone="good">Nothing wrong was found.</Notice>
      )}
      {wrong.length > 0 && <FindingList name="Failed" findings={wrong} />}
      {Object.entries({ 'could not be made': unknown, passed: ok }).map(
        ([outcome, some]) =>
          some.length > 0 && (
            <details key={outcome}>
              <summary>{`${count(some.length, 'check')} ${outcome}`}</summary>
              <FindingList name={humanize(outcome)} findings={some} />
            </details>
          ),
      )}
      {wrong.length === 0 && cheapest && <TrialJob {...cheapest} />}
    </div>
  );
}

function Check({ provider }: { provider: string }) {
  // The service is asked once for each opening of the dialog.
  const [openedAt] = useState(Date.now);
  const query = useApi('checkProvider', { provider }, { immutable: true, version: openedAt });
  return (
    <>
      {query.isLoading && <p className="muted">Asking about the key, the models and their prices. This is free.</p>}
      <QueryView query={query}>{(checked) => <Outcome {...checked} />}</QueryView>
    </>
  );
}

export const CheckProvider = ({ name, title }: { name: string; title: string }) => (
  <DialogButton
    button={{ tone: 'quiet', icon: Stethoscope, label: `Check ${title}`, needs: 'admin' }}
    title={`Check ${title}`}
    wide
  >
    <Check provider={name} />
  </DialogButton>
);
