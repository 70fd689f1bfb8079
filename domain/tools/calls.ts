import { z } from 'zod';
import { quoted } from '../words.ts';
import { TOOLS } from './table.ts';

const normalised = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

/** The one of `known` that a person meant, whatever its letter case. */
export const matchName = (typed: string, known: Iterable<string>): string | undefined =>
  [...known].find((name) => normalised(name) === normalised(typed));

type CallProblem = { problem: string; field?: string };

/**
 * Corrects the spelling of a typed call's names. An unknown field is a problem, since ignoring it would do something
 * other than what was written.
 */
export function normaliseCall(call: { tool: string; input: Record<string, unknown> }): typeof call | CallProblem {
  const tool = TOOLS.get(matchName(call.tool, TOOLS.keys()) ?? '');
  if (!tool) return { problem: `There is no tool called ${quoted(call.tool)}.` };
  const fields = tool.input instanceof z.ZodObject ? Object.keys(tool.input.shape) : [];
  const input: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(call.input)) {
    const field = matchName(typed, fields);
    const known = fields.join(', ') || 'nothing';
    if (!field) return { field: typed, problem: `${tool.name} has no input ${quoted(typed)}. It takes: ${known}.` };
    input[field] = value;
  }
  return { tool: tool.name, input };
}
