import { OctagonPause } from 'lucide-react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { ActionButton } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';

const useBrakes = () => useApi('getBrake', {}, { live: true }).data?.brakes;
const isEverywhere = ({ scope }: { scope: string }) => scope === '*';

export function ReleaseBrake() {
  const brakes = useBrakes();
  const everywhere = brakes?.some(isEverywhere);
  return (
    <ActionButton
      needs={brakes?.some(({ byOperator }) => byOperator) ? 'operator' : 'admin'}
      action={() =>
        everywhere ? write('setInstallationBrake', { paused: false }) : write('setBrake', { paused: false })
      }
    >
      {everywhere ? 'Resume in every workspace' : 'Resume spending'}
    </ActionButton>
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
      action={() => write('setBrake', { paused: true })}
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
    <Notice tone="warn" actions={<ReleaseBrake />}>
      <strong>Spending is paused{isEverywhere(brake) && ' in every workspace'}.</strong> {brake.by} pulled the brake{' '}
      <RelativeTime at={brake.since} />.
    </Notice>
  );
}
