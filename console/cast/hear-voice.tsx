import { Check, Volume2, X } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { useLocalStorage } from '../data/local-storage.ts';
import { requireAccepted, write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { isOutage } from '../data/query-client.ts';
import { useHasRole } from '../data/session.ts';
import type { Run } from '../data/types.ts';
import { PlayButton } from '../library/play-button.tsx';
import { ActionButton, Button } from '../ui/button.tsx';
import { statusLabel } from '../ui/status.tsx';

/** Otherwise each sample would add a project to the list. */
const SAMPLES_PROJECT = 'Voice samples';

/** The name is used on a model that has it, and the description on any other. */
export const wordsForVoice = ({ name, sounds }: { name: string; sounds: string }) =>
  sounds ? `${name}, ${sounds}` : name;

/** A sample that is not delivered yet. A card with more to it than a price is left to the run's own page. */
function Pending({ run: { id, status, plan }, name }: { run: Run; name: string }) {
  const canApprove = useHasRole('approver');
  if (status === 'planning' || status === 'running')
    return <Button busy>{status === 'planning' ? 'Pricing' : 'Recording'}</Button>;
  const isPlain = plan && plan.confirmations.length + plan.flags.length + plan.blockers.length === 0;
  return (
    <span className="row nowrap">
      {status === 'awaiting_approval' && isPlain && canApprove ? (
        <ActionButton
          tone="primary"
          icon={Check}
          action={() => requireAccepted(write('decide', { run: id, planHash: plan.hash, decision: 'approve' }))}
        >
          Approve {count(plan.cost.high, 'credit')}
          <span className="sr-only"> to hear {name}</span>
        </ActionButton>
      ) : (
        <Link href={runPath(id)}>{statusLabel(status)}</Link>
      )}
      <ActionButton
        tone="quiet"
        icon={X}
        label={`Do not hear ${name}`}
        action={() => write('cancelRun', { run: id })}
      />
    </span>
  );
}

interface SampleProps {
  name: string;
  voice: string;
  model: string;
  text?: string;
  /** Whatever else the sound follows from, so that a change to it calls for a new sample. */
  dependsOn?: string;
}

function Sample({ name, voice, model, text, dependsOn }: SampleProps) {
  const [id, stored] = useLocalStorage<string>(`voice sample ${JSON.stringify([model, voice, text, dependsOn])}`);
  const [justAsked, setJustAsked] = useState(false);
  const query = useApi('getRun', { run: id ?? '' }, { enabled: Boolean(id), live: (run) => !run?.endedAt });
  // A run that has been erased is as good as none.
  const isGone = query.error && !isOutage(query.error);
  const run = isGone ? undefined : query.data;
  const [sample] = run?.outputs ?? [];
  if (run && !run.endedAt) return <Pending run={run} name={name} />;
  if (sample)
    return (
      <PlayButton asset={sample.asset} name={name} autoPlay={justAsked}>
        Play
      </PlayButton>
    );
  async function ask() {
    stored.set((await write('previewVoice', { voice, model, text, project: SAMPLES_PROJECT })).id);
    setJustAsked(true);
  }
  return (
    <span className="row nowrap">
      <ActionButton icon={Volume2} needs="editor" disabled={query.isLoading} action={ask}>
        Hear<span className="sr-only"> {name}</span>
      </ActionButton>
      {(run?.status === 'failed' || run?.status === 'not_runnable') && (
        <Link href={runPath(run.id)}>Why it failed</Link>
      )}
    </span>
  );
}

/** Buys a short line in a voice, and plays it. This browser remembers the run, so the line is bought once. */
export function HearVoice({ model: chosen, ...sample }: Omit<SampleProps, 'model'> & { model?: string }) {
  const usual = useApi('listFilmVoices', {}, { enabled: !chosen }).data?.model;
  const model = chosen ?? usual;
  return model && <Sample key={JSON.stringify([model, sample])} {...sample} model={model} />;
}
