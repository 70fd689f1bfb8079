import { blur } from './effects/blur.ts';
import { cutaway } from './effects/cutaway.ts';
import { freeze } from './effects/freeze.ts';
import { zoom } from './effects/zoom.ts';
import { exportTool, thumbnailTool } from './export.ts';
import { FILM_TOOLS } from './film.ts';
import { FOOTAGE_TOOLS } from './footage/tools.ts';
import { FROM_MEDIA_TOOLS } from './generate/from-media.ts';
import { NEW_PICTURE_TOOLS } from './generate/pictures.ts';
import { NEW_SOUND_TOOLS } from './generate/sounds.ts';
import { INSPECT_TOOLS } from './inspect.ts';
import { ANIMATION_TOOLS } from './motion/animations.ts';
import { FADE_TOOLS } from './motion/fade.ts';
import { PLUGIN_TOOLS } from './plugins/tools.ts';
import { publishTool } from './publish.ts';
import { recipeTool } from './recipe.ts';
import { TEMPLATE_TOOLS } from './templates/tools.ts';
import { ADDING_TOOLS } from './timeline/adding.ts';
import { CANVAS_TOOLS } from './timeline/canvas.ts';
import { CHAPTER_TOOLS } from './timeline/chapters.ts';
import { CUTTING_TOOLS } from './timeline/cutting.ts';
import { MOVE_TOOLS } from './timeline/move.ts';
import { OVERLAY_TOOLS } from './timeline/overlays.ts';
import { PACING_TOOLS } from './timeline/pacing.ts';
import { PICTURE_TOOLS } from './timeline/picture.ts';
import { SOUND_TOOLS } from './timeline/sound.ts';
import { TRACK_TOOLS } from './timeline/tracks.ts';
import { TRIM_TOOLS } from './timeline/trim.ts';
import type { Tool } from './tool.ts';
import { WORD_CUTTING_TOOLS } from './transcript/cutting.ts';
import { takingWords } from './transcript/word-times.ts';
import { WORDING_TOOLS } from './transcript/wording.ts';

const ALL: Tool[] = [
  ...INSPECT_TOOLS,
  ...TRIM_TOOLS,
  ...CUTTING_TOOLS,
  ...MOVE_TOOLS,
  ...PACING_TOOLS,
  ...TEMPLATE_TOOLS,
  // Before OVERLAY_TOOLS, so that "a lower third" means the plugin's overlay and not a plain label.
  ...PLUGIN_TOOLS,
  cutaway,
  ...OVERLAY_TOOLS,
  ...ADDING_TOOLS,
  ...TRACK_TOOLS,
  ...CHAPTER_TOOLS,
  ...SOUND_TOOLS,
  ...CANVAS_TOOLS,
  ...PICTURE_TOOLS,
  ...FADE_TOOLS,
  ...ANIMATION_TOOLS,
  zoom,
  blur,
  freeze,
  ...NEW_PICTURE_TOOLS,
  ...NEW_SOUND_TOOLS,
  ...FROM_MEDIA_TOOLS,
  ...FILM_TOOLS,
  ...FOOTAGE_TOOLS,
  ...WORD_CUTTING_TOOLS,
  ...WORDING_TOOLS,
  recipeTool,
  exportTool,
  thumbnailTool,
  publishTool,
];

/** Every tool, by name. The model's schema, the offline planner, rehearsal and the docs all derive from this. */
export const TOOLS: Map<string, Tool> = new Map(ALL.map((tool) => [tool.name, takingWords(tool)]));
