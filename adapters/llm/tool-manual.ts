import { LOOKUPS } from '../../domain/planning/lookups/table.ts';
import { reference, source } from '../../domain/planning/references.ts';
import { TOOLS } from '../../domain/tools/table.ts';
import { wordReference } from '../../domain/transcripts/reference.ts';
import { describe, type JsonSchema, jsonSchemaOf, optionsOf } from './strict-schema.ts';

export interface Field {
  name: string;
  type: string;
  required: boolean;
  about: string;
}

function spelledOut(node: JsonSchema): string {
  const options = optionsOf(node);
  if (options) return options.map(typeOf).join(' | ');
  if ('const' in node || node.enum)
    return (node.enum ?? [node.const]).map((value) => JSON.stringify(value)).join(' | ');
  if (node.type === 'array') return `${typeOf(node.items as JsonSchema)}[]`;
  if (node.type !== 'object') return String(node.type);
  return `{ ${fieldsOf(node)
    .map(({ name, type, required }) => `${name}${required ? '' : '?'}: ${type}`)
    .join(', ')} }`;
}

const shapeOf = (node: JsonSchema) => JSON.stringify(node.anyOf ?? node.oneOf ?? node.properties);
const REFERENCE = jsonSchemaOf(reference);
const WORDS = jsonSchemaOf(wordReference);
const NAMED = new Map([
  [shapeOf(WORDS), 'Words'],
  [shapeOf(REFERENCE), 'Reference'],
  [shapeOf(jsonSchemaOf(source)), 'Source'],
  [JSON.stringify(REFERENCE.oneOf?.slice(0, -1)), 'Reference'],
]);

function typeOf(node: JsonSchema): string {
  return NAMED.get(shapeOf(node)) ?? spelledOut(node);
}

export function fieldsOf({ properties = {}, required = [] }: JsonSchema): Field[] {
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, node]) => ({
    name,
    type: typeOf(node),
    required: required.includes(name),
    about: describe(node),
  }));
}

/** Each way to point at items, with what it is for. */
export const referenceForms = (): { form: string; about: string }[] =>
  (REFERENCE.oneOf ?? []).map((option) => ({
    form: spelledOut(option).replace(/"clip" \|[^,}]*"any"/, 'Kind'),
    about: option.description ?? '',
  }));

export const KINDS = fieldsOf(REFERENCE.oneOf?.[1] ?? {}).find(({ name }) => name === 'kind') as Field;

export const WORDS_FIELDS = fieldsOf(WORDS);

const lineOf = ({ name, required, type, about }: Field) =>
  `  ${name}${required ? '' : '?'}: ${type}${about && ` (${about})`}`;

/** The tool table in words. Many servers enforce a schema without ever showing it to the model. */
export function toolManual(): string {
  const tools = [...TOOLS.values()].map(({ name, description, input }) =>
    [`${name}: ${description}`, ...fieldsOf(jsonSchemaOf(input)).map(lineOf)].join('\n'),
  );
  return [
    'A Reference is one of:',
    ...referenceForms().map(({ form, about }) => `  ${form}${about && ` (${about})`}`),
    `Kind is ${KINDS.type} (${KINDS.about})`,
    `A Source is ${spelledOut(jsonSchemaOf(source))}: library media, or what an earlier step makes.`,
    'Words is an object that points at speech. Prefer it to a number for any time at which something is said:',
    ...WORDS_FIELDS.map(lineOf),
    '',
    ...tools,
  ].join('\n');
}

/** The lookups in words, for a model whose server shows it no functions. */
export function lookupManual(): string {
  const lookups = Object.entries(LOOKUPS).map(
    ([name, { description, input }]) => `  ${name} ${spelledOut(jsonSchemaOf(input))}: ${description}`,
  );
  return [
    "The lookups, whose times are in seconds on the timeline as it is before your plan's first step:",
    ...lookups,
  ].join('\n');
}
