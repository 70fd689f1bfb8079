import { randomUUID } from 'node:crypto';

export const fresh = () => `n${randomUUID().slice(0, 8)}`;

/** An input that names something new: `make` is given a fresh name, and `pick` that name and what was made. */
export const made = (make, pick) => async () => {
  const name = fresh();
  return pick(name, await make(name));
};

export const marker = (label) => ({ tool: 'timeline.marker', input: { at: 0, label } });

/** For a call that is timed from the request to its card. It fails if the plan could not be run. */
export async function toCard(client, input) {
  const { id } = await client.startRun({ mode: 'plan', ...input });
  const { status, plan, question } = await client.waitForRun({ run: id });
  if (status !== 'awaiting_approval') throw new Error(`${status}: ${JSON.stringify(question ?? plan?.blockers)}`);
}
