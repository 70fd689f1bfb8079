import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import { assetView } from '../../operations/schemas.ts';
import { period } from '../../operations/workspaces/reports.ts';
import { AUDIT_TYPES } from './audit.ts';
import { PROBLEM_TYPE, problemSchema } from './problems.ts';
import { CSV_REPORTS } from './reports.ts';
import { type HttpRoute, inputSchemaOf, REMOTE_OPERATIONS, routesOf, takesBody } from './routes.ts';
import { rowsQuery, textQuery, uploadQuery } from './uploads.ts';

const bytes = { 'application/octet-stream': {} };
const json = <Schema>(schema: Schema) => ({ 'application/json': { schema } });
const header = (name: string, id?: string) =>
  z
    .string()
    .optional()
    .meta({ param: { in: 'header', name, id } });

const workspaceHeader = header('Greenlight-Workspace', 'Workspace').describe("For an operator's key.");
const idempotencyHeader = header('Idempotency-Key', 'Key');
const problemResponse = {
  id: 'Problem',
  description: 'Why not.',
  content: { [PROBLEM_TYPE]: { schema: problemSchema } },
};

const responses = (content: Record<string, { schema?: z.ZodType }>) => ({
  '2XX': { description: 'Done.', content },
  default: problemResponse,
});

function describe({ name, operation, method, path }: HttpRoute): ZodOpenApiOperationObject {
  const { input, output, role, summary } = operation;
  const inPath = (field: string) => path.includes(`{${field}}`);
  const fields = Object.entries<z.ZodType>(input instanceof z.ZodObject ? input.shape : {});
  const { properties } = inputSchemaOf(operation);
  const parameters = fields
    .filter(([field]) => inPath(field) || !takesBody(method))
    .map(([field, schema]) => {
      const asJson = Object(properties?.[field]);
      // An address carries an object or a list as JSON.
      if (/^(object|array)$/.test(asJson.type)) return { in: 'query' as const, name: field, content: json(asJson) };
      return schema.meta({ param: { in: inPath(field) ? 'path' : 'query', name: field } });
    });
  const body = fields.length ? z.strictObject(Object.fromEntries(fields.filter(([field]) => !inPath(field)))) : input;
  return {
    operationId: name,
    summary,
    description: `Needs the role ${role}.`,
    parameters: [...parameters, workspaceHeader, ...(role !== 'viewer' && method !== 'GET' ? [idempotencyHeader] : [])],
    ...(takesBody(method) && { requestBody: { content: json(body.meta({ id: `${name}Input` })) } }),
    responses: responses(json(output.meta({ id: `${name}Output` }))),
  };
}

/** The routes that carry bytes or events. The operations' routes are added below. */
const paths: ZodOpenApiPathsObject = {
  '/v1/assets': {
    post: {
      operationId: 'uploadAsset',
      summary: 'Put a file in the library. A .srt, .vtt or .ass file names the asset that it transcribes.',
      requestParams: { query: uploadQuery },
      requestBody: { required: true, content: bytes },
      responses: responses(json(assetView.meta({ id: 'Asset' }))),
    },
  },
  '/v1/text': {
    post: {
      operationId: 'decodeText',
      summary: "A text file's content. Nothing is stored.",
      requestParams: { query: textQuery },
      requestBody: { required: true, content: bytes },
      responses: responses(json(z.object({ text: z.string() }))),
    },
  },
  '/v1/rows': {
    post: {
      operationId: 'readRows',
      summary: "A table in CSV, XLSX or JSON, as the text that a recipe's `rows` take. Nothing is stored.",
      requestParams: { query: rowsQuery },
      requestBody: { required: true, content: bytes },
      responses: responses(json(z.object({ rows: z.string() }))),
    },
  },
  '/v1/files/{file}': {
    get: {
      operationId: 'downloadFile',
      summary: 'A signed address, as replies give them. It honours Range.',
      requestParams: {
        path: z.object({ file: z.string() }),
        query: z.object({ expires: z.string(), signature: z.string() }),
      },
      security: [],
      responses: responses(bytes),
    },
  },
  '/v1/changes': {
    get: {
      operationId: 'followChanges',
      summary: 'Server-sent events: `ready`, then `changed` with the runs and projects to read again, and `ping`.',
      responses: responses({ 'text/event-stream': {} }),
    },
  },
  '/v1/runs/{run}/events': {
    get: {
      operationId: 'followRun',
      summary:
        'Server-sent events: `record` for each entry of the record, `run` after them and whenever the run changes, and `end`.',
      requestParams: { path: z.object({ run: z.string() }) },
      parameters: [header('Last-Event-ID')],
      responses: responses({ 'text/event-stream': {} }),
    },
  },
};

for (const [format, type] of Object.entries(AUDIT_TYPES)) {
  paths[`/v1/audit.${format}`] = {
    get: {
      operationId: `exportAudit_${format}`,
      summary: "Every run's record, as one file.",
      requestParams: { query: period },
      responses: responses({ [type]: {} }),
    },
  };
}

for (const [extension, operationId, type, summary] of [
  ['csv', 'exportRowResults', 'text/csv', 'How each row of a batch stands, with its values.'],
  ['zip', 'exportRowFiles', 'application/zip', 'The files of each row of a batch that is made, and results.csv.'],
] as const) {
  paths[`/v1/runs/{run}/results.${extension}`] = {
    get: {
      operationId,
      summary,
      requestParams: { path: z.object({ run: z.string() }) },
      responses: responses({ [type]: {} }),
    },
  };
}

for (const { name, path, operation } of CSV_REPORTS) {
  paths[path] = {
    get: {
      operationId: name,
      summary: `As CSV: ${operation.summary}`,
      requestParams: { query: operation.input },
      responses: responses({ 'text/csv': {} }),
    },
  };
}

for (const route of REMOTE_OPERATIONS.flatMap((entry) => routesOf(entry).slice(0, 1)))
  paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: describe(route) };

export const openApiDocument: object = createDocument(
  {
    openapi: '3.1.0',
    info: {
      title: 'Greenlight',
      version: '1',
      description: 'Every operation also answers at `POST /v1/operations/{operationId}`, with all its input as JSON.',
    },
    security: [{ key: [] }],
    paths,
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  },
  {
    // A result is described as HTTP sends it: times as text, and a signed `url` for each stored file's `path`.
    override({ zodSchema, jsonSchema, io }) {
      if (io === 'input') return;
      if (zodSchema instanceof z.ZodDate) jsonSchema.format = 'date-time';
      // A later version may add fields.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      const { path, ...others } = jsonSchema.properties ?? {};
      if (!path) return;
      jsonSchema.properties = { ...others, url: { type: 'string', format: 'uri' } };
      jsonSchema.required = jsonSchema.required?.map((field) => (field === 'path' ? 'url' : field));
    },
  },
);
