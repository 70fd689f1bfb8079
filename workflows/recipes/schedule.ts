import { workflowInfo } from '@temporalio/workflow';
import { remote } from '../activities.ts';

/** What a Temporal Schedule starts. It starts the run and ends, so a run that waits for approval delays no later firing. */
export async function fireSchedule({ schedule }: { schedule: string }): Promise<string> {
  const { searchAttributes, startTime } = workflowInfo();
  const [scheduledFor = startTime] = (searchAttributes.TemporalScheduledStartTime ?? []) as Date[];
  return remote.startOccurrence({ schedule, at: scheduledFor.getTime() });
}
