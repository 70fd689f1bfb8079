import { WorkflowNotFoundError } from '@temporalio/client';
import { WAKE_SIGNAL } from '../../domain/run.ts';
import { wakeWaiting } from '../../store/waits.ts';
import type { Services } from '../services.ts';

export const wakeDue = ({ db, temporal }: Services): Promise<void> =>
  wakeWaiting(db, (workflow) =>
    temporal.workflow
      .getHandle(workflow)
      .signal(WAKE_SIGNAL)
      .catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      }),
  );
