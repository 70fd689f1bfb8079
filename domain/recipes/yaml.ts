import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, stringify } from 'yaml';
import { messageOf, Refusal } from '../errors.ts';
import { oneLine } from '../input.ts';
import { matchName, normaliseCall } from '../tools/calls.ts';
import { TOOLS } from '../tools/table.ts';
import { fillSlots, mapJson, PLACEHOLDER, type Recipe, recipe, slotKey, stepsOf } from './recipe.ts';

type Path = readonly PropertyKey[];

class Mistake extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}

/** Copied from a page or a chat, it comes in a code fence, or with no-break spaces. Its lines keep their numbers. */
const asTyped = (text: string) =>
  text.replace(/^```\w*\s*?$/gm, '').replace(/^[ \u00a0-]+|:\u00a0/gm, (gap) => gap.replaceAll('\u00a0', ' '));

/** Reads a recipe as a person wrote it. Every refusal gives the line. */
export function parseRecipe(text: string, name?: string): Recipe {
  const lineCounter = new LineCounter();
  const document = parseDocument(asTyped(text), { lineCounter, prettyErrors: false, logLevel: 'error' });
  const at = (offset: number, problem: string) =>
    new Refusal('bad_input', `Line ${lineCounter.linePos(offset).line}: ${problem}`);
  const [broken] = document.errors;
  if (broken) throw at(broken.pos[0], `${broken.message}. A recipe is YAML, with name, slots and steps.`);
  try {
    return checked(document.toJS(), name);
  } catch (error) {
    throw at(offsetOf(document, error instanceof Mistake ? error.path : []), messageOf(error));
  }
}

export const recipeToYaml = ({ name, description, slots, steps }: Recipe): string =>
  stringify({ name, description, slots, steps }, { aliasDuplicateObjects: false });

/** Of the deepest part of the path that is in the document. */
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

/** The format's own words, in whatever letter case they were typed. A tool's input is left to `tidyCall`. */
function inOurSpelling(value: unknown, path: Path): unknown {
  if (path.length === 3 && slotKey(String(path[2])) === 'type' && typeof value === 'string') return value.toLowerCase();
  if (!isRecord(value) || path.length > 2) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== null || path.length === 1);
  return Object.fromEntries(entries.map(([key, each]) => [slotKey(key), each ?? {}]));
}

function checked(written: unknown, name?: string): Recipe {
  if (written === null) throw new Mistake([], 'The recipe is empty.');
  const spelled = mapJson(written, inOurSpelling);
  const parsed = recipe.safeParse(name && isRecord(spelled) ? { ...spelled, name } : spelled);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new Mistake(
      [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys : [])],
      oneLine(parsed.error),
    );
  }
  const steps = parsed.data.steps.map((step, index) => {
    const call = normaliseCall(step);
    if ('problem' in call)
      throw new Mistake(['steps', index, ...(call.field ? ['input', call.field] : [])], call.problem);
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
    throw new Mistake(path, 'A value that starts with {{ must be in quotes: "{{slot}}".');
  }
  for (const [, name = ''] of typeof value === 'string' ? value.matchAll(PLACEHOLDER) : []) {
    if (!Object.hasOwn(slots, slotKey(name))) throw new Mistake(path, `{{${name}}} is not one of the recipe's slots.`);
  }
  return value;
}

/** With stand-ins for the slots. A complaint about a field that holds a slot has to wait for its real value. */
function requireValidInputs(of: Recipe): void {
  const standIns = Object.fromEntries(Object.keys(of.slots).map((name) => [name, '1']));
  for (const [name, slot] of Object.entries(of.slots)) {
    try {
      fillSlots(of, { ...standIns, [name]: slot.default ?? '1' });
    } catch (error) {
      throw new Mistake(['slots', name, 'default'], messageOf(error));
    }
  }
  for (const [index, { tool, input }] of stepsOf(of, standIns).entries()) {
    const issues = TOOLS.get(tool)?.input.safeParse(input).error?.issues ?? [];
    const issue = issues.find(
      ({ path }) => !JSON.stringify(of.steps[index]?.input[String(path[0])] ?? '').includes('"{{'),
    );
    if (issue)
      throw new Mistake(
        ['steps', index, 'input', ...issue.path],
        `${[tool, ...issue.path].join('.')}: ${issue.message}`,
      );
  }
}
