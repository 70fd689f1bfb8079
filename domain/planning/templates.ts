import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { type Recipe, type SlotValues, stepsOf } from '../recipes/recipe.ts';
import {
  type SavedTemplate,
  SHIPPED,
  type TemplateRequest,
  templateKey,
  templateName,
  templateVersion,
} from '../templates/saved.ts';
import { quoted } from '../words.ts';
import { NotLoaded, type RehearsalState } from './rehearsal-state.ts';

type TemplateScope = Pick<RehearsalState, 'templates' | 'approvedTemplates' | 'pinnedTemplates' | 'workspace'>;

const placesTemplate = ({ tool }: { tool: string }): boolean => tool === 'timeline.template';

/** The request at the version that may be used here, or why none may. */
function asApproved(wanted: TemplateRequest, { approvedTemplates, pinnedTemplates }: TemplateScope) {
  if ('html' in wanted || wanted.version === SHIPPED) return wanted;
  const { name, version } = wanted;
  const versionIn = (versions: Record<string, number> = {}) =>
    Object.hasOwn(versions, name) ? versions[name] : undefined;
  if (!pinnedTemplates) return { name, version: version ?? versionIn(approvedTemplates) };
  const pinned = versionIn(pinnedTemplates);
  if (pinned !== undefined && (version ?? pinned) <= pinned) return { name, version: version ?? pinned };
  const missing = `${quoted(name)}${version ? ` at version ${version}` : ''}`;
  return new Refusal('configuration', `There was no template ${missing} when the schedule was approved.`);
}

function lookUp(wanted: TemplateRequest, scope: TemplateScope): SavedTemplate | Refusal {
  const approved = asApproved(wanted, scope);
  if (approved instanceof Refusal) return approved;
  const found = scope.templates?.get(templateKey(approved));
  if (!found) throw new NotLoaded({ templates: [approved] });
  return found;
}

export function templateFor(wanted: TemplateRequest, scope: TemplateScope): SavedTemplate {
  const found = lookUp(wanted, scope);
  if (found instanceof Refusal) throw found;
  return found;
}

/**
 * What a row's templates make it look like, beside its values: a hash that a new version or a new brand changes. It
 * also gives the versions that the row gets where it names none. A step that is wrong is left for its rehearsal.
 */
export function templatesOfRow(recipe: Recipe, slots: SlotValues, scope: TemplateScope) {
  if (!recipe.steps.some(placesTemplate)) return undefined;
  const versions: Record<string, number> = {};
  const hashes = stepsOf(recipe, slots, placesTemplate).flatMap(({ input }) => {
    const given = input as { template?: unknown; version?: unknown };
    const [name, version] = [
      templateName.safeParse(given.template).data,
      templateVersion.safeParse(given.version).data,
    ];
    const found = name && lookUp({ name, version }, scope);
    if (!found || found instanceof Refusal) return [];
    if (version === undefined) versions[name] = found.version;
    return found.hash;
  });
  const { name, colours, logo, font } = scope.workspace.settings.brand;
  return { versions, look: hashOf({ hashes, name, colours, logo, font }) };
}
