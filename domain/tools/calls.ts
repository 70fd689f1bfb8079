import { z } from 'zod';
import { quoted } from '../words.ts';
import { TOOLS } from './table.ts';

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

/** The one of `known` that a person meant, whatever its letter case. */
export const spelledAs = (typed: string, known: Iterable<string>): string | undefined =>
  [...known].find((name) => plain(name) === plain(typed));

export type Misfit = { problem: string; field?: string };

/**
 * A call that a person wrote, with its names spelled as the tool has them. A field that the tool lacks is a
 * problem, since ignoring it would do something other than what was written.
 */
export function tidyCall(call: { tool: string; input: Record<string, unknown> }): typeof call | Misfit {
  const tool = TOOLS.get(spelledAs(call.tool, TOOLS.keys()) ?? '');
  if (!tool) return { problem: `There is no tool called ${quoted(call.tool)}.` };
  const fields = tool.input instanceof z.ZodObject ? Object.keys(tool.input.shape) : [];
  const input: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(call.input)) {
    const field = spelledAs(typed, fields);
    if (!field)
      return {
        field: typed,
        problem: `${tool.name} has no input ${quoted(typed)}. It takes: ${fields.join(', ') || 'nothing'}.`,
      };
    input[field] = value;
  }
  return { tool: tool.name, input };
}
