import { wakeWorkflow } from '../../adapters/temporal/runs.ts';
import { wakeWaiting } from '../../store/runs/waits.ts';
import type { Services } from '../services.ts';

export const wakeUnblocked = ({ db, temporal }: Services): Promise<void> =>
  wakeWaiting(db, (workflow) => wakeWorkflow(temporal, workflow));
