import { OctagonPause } from 'lucide-react';
import { call } from '../../client/http.ts';
import { IDLE_MS, useRead } from '../data/read.ts';
import { Action } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { When } from '../ui/time.tsx';

const useBrakes = () => useRead('getBrake', {}, { every: IDLE_MS }).data?.brakes;
const isEverywhere = ({ scope }: { scope: string }) => scope === '*';

export function ReleaseBrake() {
  const everywhere = useBrakes()?.some(isEverywhere);
  return (
    <Action
      needs={everywhere ? 'operator' : 'admin'}
      act={() => call(everywhere ? 'setInstallationBrake' : 'setBrake', { paused: false })}
    >
      {everywhere ? 'Resume in every workspace' : 'Resume spending'}
    </Action>
  );
}

export function PullBrake() {
  if (useBrakes()?.length !== 0) return null;
  return (
    <FormButton
      button={{ icon: OctagonPause, children: 'Pause spending' }}
      needs="admin"
      title="Pause all new spending"
      submit="Pull the brake"
      tone="danger"
      act={() => call('setBrake', { paused: true })}
    >
      <p>
        Jobs that are already bought finish. Every run in this workspace then waits at its next purchase until you
        resume.
      </p>
    </FormButton>
  );
}

export function BrakeNotice() {
  const brakes = useBrakes();
  const brake = brakes?.find(isEverywhere) ?? brakes?.[0];
  if (!brake) return null;
  return (
    <Notice tone="warn" action={<ReleaseBrake />}>
      <strong>Spending is paused{isEverywhere(brake) && ' in every workspace'}.</strong> {brake.by} pulled the brake{' '}
      <When at={brake.since} />.
    </Notice>
  );
}
