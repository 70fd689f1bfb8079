interface Timestamp {
  seconds?: { toString(): string } | null;
}

/** The part of Temporal's client that knows when a schedule fires. */
interface Calendar {
  options: { namespace: string };
  workflowService: { listScheduleMatchingTimes(request: object): Promise<{ startTime: Timestamp[] }> };
}

const toTimestamp = (time: Date) => ({ seconds: Math.floor(time.getTime() / 1000) });

/** The times at which a schedule fires after `from` and up to `to`, oldest first. The server gives at most 1,000. */
export async function firingTimes(
  { workflowService, options }: Calendar,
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
