import { workflowInfo } from '@temporalio/workflow';
import { remote } from '../activities.ts';

/** What a Temporal Schedule starts. It only turns the firing into a run, so one that waits for a person holds up no other. */
export async function fireSchedule({ schedule }: { schedule: string }): Promise<string> {
  const { searchAttributes, startTime } = workflowInfo();
  const [scheduledFor = startTime] = (searchAttributes.TemporalScheduledStartTime ?? []) as Date[];
  return remote.startOccurrence({ schedule, at: scheduledFor.getTime() });
}
