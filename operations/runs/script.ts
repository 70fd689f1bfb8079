import type { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import type { Script } from '../../domain/planning/plan.ts';
import type { toolCalls } from '../schemas.ts';

export async function scriptFor(calls: z.output<typeof toolCalls>): Promise<Script> {
  const { normaliseCall } = await import('../../domain/tools/calls.ts');
  const steps = calls.map((given, index) => {
    const call = normaliseCall(given);
    if ('problem' in call) throw new Refusal('bad_input', `Step ${index + 1}: ${call.problem}`);
    return { ...call, number: index + 1, why: 'Given as an exact step', words: '' };
  });
  return { planner: 'offline', flags: [], steps };
}
