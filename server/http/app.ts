import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Refusal } from '../../domain/errors.ts';
import { builtFile } from '../../stack/paths.ts';
import { addAuditExport } from './audit.ts';
import { addSignIn } from './auth.ts';
import { addBatchDownloads } from './batch-downloads.ts';
import { addCodec } from './codec.ts';
import type { App, HonoEnv, ServerContext } from './context.ts';
import { addDownloads, withoutPaths } from './downloads.ts';
import { addEvents } from './events.ts';
import { addMonitoring } from './monitoring.ts';
import { addOperations } from './operations.ts';
import { PROBLEM_TYPE, problemOf } from './problems.ts';
import { addProviderWebhooks } from './provider-webhooks.ts';
import { addCsvReports } from './reports.ts';
import { addTracing } from './tracing.ts';
import { addUploads } from './uploads.ts';

const [SELF, NONE] = [["'self'"], ["'none'"]];

const SAFE_HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    baseUri: NONE,
    frameAncestors: NONE,
    formAction: SELF,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    manifestSrc: SELF,
    imgSrc: [...SELF, 'data:', 'blob:'],
    mediaSrc: [...SELF, 'blob:'],
  },
  xFrameOptions: 'DENY',
  // HSTS binds a whole domain, so it is left to the proxy that terminates TLS.
  strictTransportSecurity: false,
});

function addConsole(app: App): void {
  const root = builtFile('console');
  if (!existsSync(root)) return;
  const page = serveStatic({ root, path: 'index.html' });
  // The console's own routes are all the one page.
  app.get('*', serveStatic({ root }), (c, next) => (/^\/(v1|assets)\//.test(c.req.path) ? next() : page(c, next)));
}

export function createApp(server: ServerContext): App {
  const app = new Hono<HonoEnv>();
  app.use((c, next) => {
    c.set('server', server);
    c.set('requestId', randomUUID());
    return next();
  });
  if (server.backend.tracing) addTracing(app, server.backend.tracing);
  addMonitoring(app, server);
  // A download writes its own headers.
  app.use(async (c, next) => {
    if (c.req.path.startsWith('/v1/files/')) return next();
    c.header('X-Request-Id', c.var.requestId);
    c.header('Cache-Control', 'no-store');
    return SAFE_HEADERS(c, next);
  });

  app.get('/openapi.json', async (c) => c.json((await import('./openapi.ts')).openApiDocument));
  for (const add of [
    addSignIn,
    addUploads,
    addDownloads,
    addEvents,
    addAuditExport,
    addCodec,
    addProviderWebhooks,
    addCsvReports,
    addBatchDownloads,
    addOperations,
    addConsole,
  ])
    add(app, server);
  app.all('*', (c) => {
    throw new Refusal('not_found', `There is no ${c.req.method} route here. /openapi.json lists them.`);
  });

  app.onError((error, c) => {
    const { requestId } = c.var;
    const problem = problemOf(error, requestId);
    if (problem.status >= 500) server.log.error({ err: error, requestId }, 'A request failed');
    const status = problem.status as ContentfulStatusCode;
    return c.body(withoutPaths(c, JSON.stringify(problem)), status, { 'Content-Type': PROBLEM_TYPE });
  });
  return app;
}
