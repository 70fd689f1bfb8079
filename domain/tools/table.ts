import { render } from './export.ts';
import { FILM_TOOLS } from './film.ts';
import { FOOTAGE_TOOLS } from './footage.ts';
import { GENERATE_TOOLS } from './generate.ts';
import { INSPECT_TOOLS } from './inspect.ts';
import { MOTION_TOOLS } from './motion.ts';
import { publish } from './publish.ts';
import { runRecipe } from './recipe.ts';
import { ADDING_TOOLS } from './timeline/adding.ts';
import { ARRANGING_TOOLS } from './timeline/arranging.ts';
import { CUTTING_TOOLS } from './timeline/cutting.ts';
import { OVERLAY_TOOLS } from './timeline/overlays.ts';
import { PICTURE_TOOLS } from './timeline/picture.ts';
import { SOUND_TOOLS } from './timeline/sound.ts';
import type { Tool } from './tool.ts';

const ALL: Tool[] = [
  ...INSPECT_TOOLS,
  ...CUTTING_TOOLS,
  ...ARRANGING_TOOLS,
  ...OVERLAY_TOOLS,
  ...ADDING_TOOLS,
  ...SOUND_TOOLS,
  ...PICTURE_TOOLS,
  ...MOTION_TOOLS,
  ...GENERATE_TOOLS,
  ...FILM_TOOLS,
  ...FOOTAGE_TOOLS,
  runRecipe,
  render,
  publish,
];

/** Every tool, by name. The model's schema, the offline planner, rehearsal and the docs all derive from this. */
export const TOOLS: Map<string, Tool> = new Map(ALL.map((tool) => [tool.name, tool]));
