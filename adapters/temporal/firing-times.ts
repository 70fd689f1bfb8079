import type { Client } from '@temporalio/client';

const toTimestamp = (time: Date) => ({ seconds: Math.floor(time.getTime() / 1000) as never });

/** The times at which a schedule fires after `from` and up to `to`, oldest first. The server gives at most 1,000. */
export async function firingTimes(
  { workflowService, options }: Client,
  scheduleId: string,
  from: Date,
  to: Date,
): Promise<Date[]> {
  const range = { startTime: toTimestamp(from), endTime: toTimestamp(to) };
  const { startTime } = await workflowService.listScheduleMatchingTimes({
    namespace: options.namespace,
    scheduleId,
    ...range,
  });
  return startTime.map(({ seconds }) => new Date(Number(seconds) * 1000));
}
