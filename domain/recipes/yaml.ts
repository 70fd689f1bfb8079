import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, stringify } from 'yaml';
import { messageOf, Refusal } from '../errors.ts';
import { oneLine } from '../input.ts';
import { LIMITS, requireWithin } from '../limits.ts';
import { matchName, normaliseCall } from '../tools/calls.ts';
import { TOOLS } from '../tools/table.ts';
import { fillSlots, mapJson, PLACEHOLDER, type Recipe, recipe, slotKey, stepsOf } from './recipe.ts';

type Path = readonly PropertyKey[];

class RecipeError extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}

/** Strips the code fence and no-break spaces that pasted text may have. Line numbers stay the same. */
const cleanPasted = (text: string) =>
  text.replace(/^```\w*\s*?$/gm, '').replace(/^[ \u00a0-]+|:\u00a0/gm, (gap) => gap.replaceAll('\u00a0', ' '));

/** Reads a recipe as a person wrote it. Every refusal gives the line. */
export function parseRecipe(text: string, name?: string): Recipe {
  const lineCounter = new LineCounter();
  const document = parseDocument(cleanPasted(text), { lineCounter, prettyErrors: false, logLevel: 'error' });
  const at = (offset: number, problem: string) =>
    new Refusal('bad_input', `Line ${lineCounter.linePos(offset).line}: ${problem}`);
  const [broken] = document.errors;
  if (broken) throw at(broken.pos[0], `${broken.message}. A recipe is YAML, with name, slots and steps.`);
  try {
    return validate(document.toJS(), name);
  } catch (error) {
    throw at(offsetOf(document, error instanceof RecipeError ? error.path : []), messageOf(error));
  }
}

export const recipeToYaml = ({ name, description, slots, steps }: Recipe): string =>
  stringify({ name, description, slots, steps }, { aliasDuplicateObjects: false });

/** The offset in the text of the deepest node on a path that exists. */
function offsetOf(document: Document, path: Path): number {
  let [node, offset]: [unknown, number] = [document.contents, 0];
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((each) => isScalar(each.key) && matchName(String(each.key.value), [String(key)]))
      : undefined;
    const found = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(found)) break;
    [node, offset] = [pair ? pair.value : found, found.range?.[0] ?? offset];
  }
  return offset;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Lower-cases the format's own keys and slot types. A tool's input is left to `normaliseCall`. */
function normaliseKeys(value: unknown, path: Path): unknown {
  if (path.length === 3 && slotKey(String(path[2])) === 'type' && typeof value === 'string') return value.toLowerCase();
  if (!isRecord(value) || path.length > 2) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== null || path.length === 1);
  return Object.fromEntries(entries.map(([key, each]) => [slotKey(key), each ?? {}]));
}

function validate(written: unknown, name?: string): Recipe {
  if (written === null) throw new RecipeError([], 'The recipe is empty.');
  const spelled = mapJson(written, normaliseKeys);
  const parsed = recipe.safeParse(name && isRecord(spelled) ? { ...spelled, name } : spelled);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const unknownKeys = issue?.code === 'unrecognized_keys' ? issue.keys : [];
    throw new RecipeError([...(issue?.path ?? []), ...unknownKeys], oneLine(parsed.error));
  }
  requireWithin(Object.keys(parsed.data.slots).length, LIMITS.recipeSlots, 'Slots');
  const steps = parsed.data.steps.map((step, index) => {
    const call = normaliseCall(step);
    if ('problem' in call)
      throw new RecipeError(['steps', index, ...(call.field ? ['input', call.field] : [])], call.problem);
    mapJson(call.input, (value, path) => requireDeclared(parsed.data, value, ['steps', index, 'input', ...path]));
    return call;
  });
  const tidy = { ...parsed.data, steps };
  requireValidInputs(tidy);
  return tidy;
}

function requireDeclared({ slots }: Recipe, value: unknown, path: Path): unknown {
  // YAML reads an unquoted {{slot}} as a map inside a map.
  if (isRecord(value) && Object.keys(value).some((key) => key.startsWith('{'))) {
    throw new RecipeError(path, 'A value that starts with {{ must be in quotes: "{{slot}}".');
  }
  for (const [, name = ''] of typeof value === 'string' ? value.matchAll(PLACEHOLDER) : []) {
    if (!Object.hasOwn(slots, slotKey(name)))
      throw new RecipeError(path, `{{${name}}} is not one of the recipe's slots.`);
  }
  return value;
}

/** Validates each step with dummy slot values. Errors in a field that holds a slot wait for its real value. */
function requireValidInputs(of: Recipe): void {
  const standIns = Object.fromEntries(Object.keys(of.slots).map((name) => [name, '1']));
  for (const [name, slot] of Object.entries(of.slots)) {
    try {
      fillSlots(of, { ...standIns, [name]: slot.default ?? '1' });
    } catch (error) {
      throw new RecipeError(['slots', name, 'default'], messageOf(error));
    }
  }
  for (const [index, { tool, input }] of stepsOf(of, standIns).entries()) {
    const issues = TOOLS.get(tool)?.input.safeParse(input).error?.issues ?? [];
    const issue = issues.find(
      ({ path }) => !JSON.stringify(of.steps[index]?.input[String(path[0])] ?? '').includes('"{{'),
    );
    if (!issue) continue;
    const isQuotedNumber =
      ['invalid_type', 'invalid_union'].includes(issue.code) &&
      /^"-?[\d.]+"$/.test(JSON.stringify(of.steps[index]?.input[String(issue.path[0])] ?? ''));
    throw new RecipeError(
      ['steps', index, 'input', ...issue.path],
      `${[tool, ...issue.path].join('.')}: ${isQuotedNumber ? 'Write the number without quotes.' : issue.message}`,
    );
  }
}
