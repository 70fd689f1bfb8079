import { z } from 'zod';
import { assetView } from '../../operations/shapes.ts';
import { AUDIT_TYPES } from './audit.ts';
import { PROBLEM_TYPE } from './problems.ts';
import { type HttpRoute, inputSchemaOf, REMOTE_OPERATIONS, routesOf, takesBody } from './routes.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const text = { type: 'string' } as const;
const bytes = { 'application/octet-stream': {} };
const json = (schema: object) => ({ 'application/json': { schema } });
const parameter = (place: string, name: string, required = true) => ({ in: place, name, required, schema: text });
const shared = (kind: string, name: string) => ({ $ref: `#/components/${kind}/${name}` });

/** As it is sent: times as text, and a signed `url` for each stored file's `path`. */
const outputSchemaOf = (output: z.ZodType) =>
  z.toJSONSchema(output, {
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date') Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      // A later version may add fields.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      const { path, ...others } = jsonSchema.properties ?? {};
      if (!path) return;
      jsonSchema.properties = { ...others, url: { type: 'string', format: 'uri' } };
      jsonSchema.required = jsonSchema.required?.map((field) => (field === 'path' ? 'url' : field));
    },
  });

/** A schema's references start from its own root, and a document's from the document's. */
function filed(schemas: Record<string, Schema>, name: string, { $schema: _, ...schema }: Schema) {
  const reference = shared('schemas', name);
  schemas[name] = JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', `"$ref":"${reference.$ref}`));
  return reference;
}

function describe({ name, operation, method, path }: HttpRoute, schemas: Record<string, Schema>) {
  const input = inputSchemaOf(operation);
  const fields = Object.entries(input.properties ?? {});
  const inPath = (field: string) => path.includes(`{${field}}`);
  const parameters = fields
    .filter(([field]) => inPath(field) || !takesBody(method))
    .map(([field, schema]) => ({
      name: field,
      in: inPath(field) ? 'path' : 'query',
      required: inPath(field) || Boolean(input.required?.includes(field)),
      ...(/^(object|array)$/.test(`${(schema as Schema).type}`) ? { content: json(schema as Schema) } : { schema }),
    }));
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([field]) => !inPath(field))),
    required: input.required?.filter((field) => !inPath(field)),
  };
  const keyed = operation.role !== 'viewer' && method !== 'GET';
  return {
    operationId: name,
    summary: operation.summary,
    description: `Needs the role ${operation.role}.`,
    parameters: [...parameters, shared('parameters', 'Workspace'), ...(keyed ? [shared('parameters', 'Key')] : [])],
    ...(takesBody(method) && { requestBody: { content: json(filed(schemas, `${name}Input`, body)) } }),
    responses: {
      '2XX': { description: 'Done.', content: json(filed(schemas, `${name}Output`, outputSchemaOf(operation.output))) },
      default: shared('responses', 'Problem'),
    },
  };
}

const stream = (operationId: string, summary: string, parameters: object[], content: object, more = {}) => ({
  operationId,
  summary,
  parameters,
  ...more,
  responses: { '2XX': { description: 'Done.', content }, default: shared('responses', 'Problem') },
});

/** The routes that carry bytes or events, and so are not operations. */
const streamPaths = (schemas: Record<string, Schema>): Record<string, object> => ({
  '/v1/assets': {
    post: stream(
      'uploadAsset',
      'Put a file in the library. A .srt or .vtt file names the asset that it transcribes.',
      [parameter('query', 'name'), parameter('query', 'transcribes', false)],
      json(filed(schemas, 'Asset', outputSchemaOf(assetView))),
      { requestBody: { required: true, content: bytes } },
    ),
  },
  '/v1/text': {
    post: stream(
      'decodeText',
      "A text file's content, in whatever encoding it was saved. Nothing is stored.",
      [],
      json({ type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }),
      { requestBody: { required: true, content: bytes } },
    ),
  },
  '/v1/files/{file}': {
    get: stream(
      'downloadFile',
      'A signed address, as replies give them. It honours Range.',
      [parameter('path', 'file'), parameter('query', 'expires'), parameter('query', 'signature')],
      bytes,
      { security: [] },
    ),
  },
  ...Object.fromEntries(
    Object.entries(AUDIT_TYPES).map(([format, type]) => {
      const period = [parameter('query', 'since', false), parameter('query', 'until', false)];
      return [
        `/v1/audit.${format}`,
        { get: stream(`exportAudit_${format}`, "Every run's record, as one file.", period, { [type]: {} }) },
      ];
    }),
  ),
  '/v1/runs/{run}/events': {
    get: stream(
      'followRun',
      'Server-sent events: `record` for each entry of the record, `run` whenever the run changes, and `end`.',
      [parameter('path', 'run'), parameter('header', 'Last-Event-ID', false)],
      { 'text/event-stream': {} },
    ),
  },
});

const problemSchema = {
  type: 'object',
  properties: { type: text, title: text, status: { type: 'integer' }, code: text, detail: text },
  required: ['status', 'code', 'detail'],
};

export function openApiDocument() {
  const schemas: Record<string, Schema> = {};
  const paths = streamPaths(schemas);
  for (const route of REMOTE_OPERATIONS.flatMap((entry) => routesOf(entry).slice(0, 1))) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: describe(route, schemas) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Greenlight',
      version: '1',
      description: 'Every operation also answers at `POST /v1/operations/{operationId}`, with all its input as JSON.',
    },
    security: [{ key: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      parameters: {
        Workspace: { ...parameter('header', 'Greenlight-Workspace', false), description: "For an operator's key." },
        Key: parameter('header', 'Idempotency-Key', false),
      },
      responses: { Problem: { description: 'Why not.', content: { [PROBLEM_TYPE]: { schema: problemSchema } } } },
    },
  };
}
