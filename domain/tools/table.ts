import type { Tool } from './tool.ts';

const ALL: Tool[] = [];

/** Every tool, by name. The model's schema, the offline planner, rehearsal and the docs all derive from this. */
export const TOOLS: Map<string, Tool> = new Map(ALL.map((tool) => [tool.name, tool]));
