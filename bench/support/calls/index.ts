import * as conversations from './conversations.ts';
import * as films from './films.ts';
import * as projects from './projects.ts';
import * as purchases from './purchases.ts';
import * as recipes from './recipes.ts';
import * as runs from './runs.ts';
import * as templates from './templates.ts';
import * as transcripts from './transcripts.ts';
import * as workspaces from './workspaces.ts';

/**
 * Each area has three things, of a workspace from `usedWorkspace`:
 * - `needs`: the parts of it to fill first.
 * - `calls`: by name, an input or what makes one, which is not timed; the command that does the same; and, where the
 *   name is not an operation's, the call itself and whether it is `local`.
 * - `pages`: by name, a path in the console; what shows that it has opened; and a tab to press on it.
 */
export const AREAS = { runs, projects, transcripts, films, conversations, recipes, templates, purchases, workspaces };
